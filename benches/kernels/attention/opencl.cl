enum { HEAD = 32 };

kernel void attention(int tokens, int heads, float scale, global const float* restrict queries,
                      global const float* restrict keys, global const float* restrict values,
                      global float* restrict out) {
    size_t first = get_global_id(1) * tokens, me = first + get_global_id(0);
    float sum[HEAD] = {0.0f}, most = -INFINITY, total = 0.0f;
    for (size_t other = first; other <= me; other++) {
        float score = 0.0f;
#pragma unroll
        for (int d = 0; d < HEAD; d++) score += queries[me * HEAD + d] * keys[other * HEAD + d];
        score *= scale;
        float new_most = fmax(most, score), decay = exp(most - new_most), weight = exp(score - new_most);
        total = total * decay + weight;
#pragma unroll
        for (int d = 0; d < HEAD; d++) sum[d] = sum[d] * decay + weight * values[other * HEAD + d];
        most = new_most;
    }
    float share = 1.0f / total;
    for (int d = 0; d < HEAD; d++) out[me * HEAD + d] = sum[d] * share;
}
