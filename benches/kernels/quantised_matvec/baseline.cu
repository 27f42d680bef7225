// H100 size: 32768 rows of 8192 weights, n = 2^28; 8192 blocks of 128.
// Moves 5 n / 8 = 168 MB; 2.25 n = 604 Mflop.
constexpr int BLOCK = 128, WORDS_PER_SCALE = 4;

struct alignas(16) Eight {
    float at[8];
};

extern "C" __global__ void __launch_bounds__(BLOCK)
quantised_matvec(int rows, int words, const unsigned* __restrict__ weights, const float* __restrict__ scales,
                 const Eight* __restrict__ x, float* __restrict__ y) {
    int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int i = lane; i < words; i += 32) {
        unsigned at = row * words + i, word = weights[at];
        Eight eight = x[i];
        float dot = 0.0f;
#pragma unroll
        for (int k = 0; k < 8; k++) dot += (int((word >> (4 * k)) & 15) - 8) * eight.at[k];
        sum += scales[at / WORDS_PER_SCALE] * dot;
    }
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, mask);
    if (lane == 0) y[row] = sum;
}
