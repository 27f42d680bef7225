constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float W[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

static inline int upstream(int i, int step, int len) {
    return step == 1 ? (i + len - 1) % len : step == -1 ? (i + 1) % len : i;
}

kernel void lattice_boltzmann(int width, int height, float omega, global const float* restrict old,
                              global float* restrict next) {
    int x = get_global_id(0), y = get_global_id(1);
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
#pragma unroll
    for (int q = 0; q < 9; q++) {
        f[q] = old[(q * height + upstream(y, CY[q], height)) * width + upstream(x, CX[q], width)];
        density += f[q];
        ux += CX[q] * f[q];
        uy += CY[q] * f[q];
    }
    ux /= density;
    uy /= density;
    float at_rest = 1.0f - 1.5f * (ux * ux + uy * uy);
#pragma unroll
    for (int q = 0; q < 9; q++) {
        float along = CX[q] * ux + CY[q] * uy;
        float equilibrium = W[q] * density * (at_rest + along * (3.0f + 4.5f * along));
        next[(q * height + y) * width + x] = f[q] + omega * (equilibrium - f[q]);
    }
}
