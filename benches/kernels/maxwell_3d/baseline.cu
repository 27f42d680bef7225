// H100 size: 256 x 256 x 256 cells, n = 2^24; 8 x 32 x 256 blocks of 32 x 8.
// Moves 40 n = 671 MB; 15 n = 252 Mflop.
extern "C" __global__ void maxwell_3d(int nx, int ny, int nz, const float* __restrict__ gain,
                                      const float* __restrict__ hx, const float* __restrict__ hy,
                                      const float* __restrict__ hz, float* __restrict__ ex, float* __restrict__ ey,
                                      float* __restrict__ ez) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x == 0 || y == 0 || z == 0 || x >= nx || y >= ny) return;
    int i = (z * ny + y) * nx + x, plane = nx * ny;
    float g = gain[i];
    ex[i] += g * ((hz[i] - hz[i - nx]) - (hy[i] - hy[i - plane]));
    ey[i] += g * ((hx[i] - hx[i - plane]) - (hz[i] - hz[i - 1]));
    ez[i] += g * ((hy[i] - hy[i - 1]) - (hx[i] - hx[i - nx]));
}
