// H100 size: 4096 x 2048 cells, n = 2^23; 128 x 256 blocks of 32 x 8.
// Moves 72 n = 604 MB; about 150 n = 1.3 Gflop.
static __device__ __forceinline__ int upstream(int i, int step, int len) {
    return step == 1 ? (i + len - 1) % len : step == -1 ? (i + 1) % len : i;
}

extern "C" __global__ void lattice_boltzmann(int width, int height, float omega, const float* __restrict__ old,
                                             float* __restrict__ next) {
    constexpr int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    constexpr float W[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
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
