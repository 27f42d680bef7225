// The second dimension counts the rows of all the planes.
kernel void maxwell_3d(int nx, int ny, int nz, global const float* restrict gain, global const float* restrict hx,
                       global const float* restrict hy, global const float* restrict hz, global float* restrict ex,
                       global float* restrict ey, global float* restrict ez) {
    size_t x = get_global_id(0), row = get_global_id(1), i = row * nx + x, plane = nx * ny;
    if (x == 0 || row < ny || row % ny == 0) return;
    ex[i] += gain[i] * ((hz[i] - hz[i - nx]) - (hy[i] - hy[i - plane]));
    ey[i] += gain[i] * ((hx[i] - hx[i - plane]) - (hz[i] - hz[i - 1]));
    ez[i] += gain[i] * ((hy[i] - hy[i - 1]) - (hx[i] - hx[i - nx]));
}
