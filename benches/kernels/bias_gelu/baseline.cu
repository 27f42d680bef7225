// H100 size: 16384 rows of 3072, n = 50 million; 4224 blocks of 256.
// Moves 8 n = 403 MB; 9 n = 453 Mflop and n hyperbolic tangents.
static __device__ __forceinline__ float gelu(float x) {
    return 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

extern "C" __global__ void bias_gelu(int n, int columns, const float* __restrict__ bias, const float* __restrict__ x,
                                     float* __restrict__ y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        y[i] = gelu(x[i] + bias[i % columns]);
    }
}
