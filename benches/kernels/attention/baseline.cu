// H100 size: 256 heads of 512 tokens, n = 2^17; 4 x 256 blocks of 128.
// Moves 512 n = 67 MB; about 160 flops and 2 exponentials for each of 34 million pairs.
constexpr int HEAD = 32;

struct alignas(16) Row {
    float at[HEAD];
};

extern "C" __global__ void attention(int tokens, int heads, float scale, const Row* __restrict__ queries,
                                     const Row* __restrict__ keys, const Row* __restrict__ values,
                                     Row* __restrict__ out) {
    int token = blockIdx.x * blockDim.x + threadIdx.x, first = blockIdx.y * tokens;
    if (token >= tokens) return;
    Row query = queries[first + token], sum = {};
    float max = -INFINITY, total = 0.0f;
    for (int other = first; other <= first + token; other++) {
        Row key = keys[other], value = values[other];
        float score = 0.0f;
#pragma unroll
        for (int d = 0; d < HEAD; d++) score += query.at[d] * key.at[d];
        score *= scale;
        float new_max = fmaxf(max, score), decay = expf(max - new_max), weight = expf(score - new_max);
        total = total * decay + weight;
#pragma unroll
        for (int d = 0; d < HEAD; d++) sum.at[d] = sum.at[d] * decay + weight * value.at[d];
        max = new_max;
    }
    float share = 1.0f / total;
#pragma unroll
    for (int d = 0; d < HEAD; d++) sum.at[d] *= share;
    out[first + token] = sum;
}
