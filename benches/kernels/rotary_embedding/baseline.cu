// H100 size: 16384 tokens of 32 heads of 64 pairs, n = 2^25; 8 x 16384 blocks of 256.
// Moves 16 n = 537 MB; 7 n = 235 Mflop, and n sines and cosines.
constexpr int PAIRS = 64;

extern "C" __global__ void rotary_embedding(int width, int tokens, const unsigned* __restrict__ positions,
                                            const float* __restrict__ frequencies, float2* __restrict__ pairs) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, token = blockIdx.y;
    if (x >= width) return;
    float sin, cos;
    sincosf(positions[token] * frequencies[x % PAIRS], &sin, &cos);
    float2 pair = pairs[token * width + x];
    pairs[token * width + x] = make_float2(pair.x * cos - pair.y * sin, pair.x * sin + pair.y * cos);
}
