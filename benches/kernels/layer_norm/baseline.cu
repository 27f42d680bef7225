// H100 size: 65536 rows of 768, n = 50 million; 16384 blocks of 128.
// Moves 8 n = 403 MB if the later passes hit the cache; 8 n = 403 Mflop.
constexpr int BLOCK = 128;

static __device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2) value += __shfl_xor_sync(0xffffffffu, value, mask);
    return value;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
layer_norm(int rows, int columns, const float* __restrict__ gain, const float* __restrict__ bias,
           const float* __restrict__ x, float* __restrict__ y) {
    int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    x += row * columns;
    y += row * columns;
    float sum = 0.0f, squares = 0.0f;
    for (int i = lane; i < columns; i += 32) sum += x[i];
    float mean = warp_sum(sum) / columns;
    for (int i = lane; i < columns; i += 32) squares += (x[i] - mean) * (x[i] - mean);
    float scale = 1.0f / sqrtf(warp_sum(squares) / columns + 1e-5f);
    for (int i = lane; i < columns; i += 32) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
