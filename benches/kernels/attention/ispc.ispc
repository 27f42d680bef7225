#include "../support/part.isph"

#define HEAD 32

struct Arguments {
    int tokens, heads;
    float scale;
    const float *queries, *keys, *values;
    float *out;
};

// The lanes are neighbouring queries of one head, so they all read the same key and value.
RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.heads, 1, part, parts);
    for (uniform int first = span.first * k.tokens; first < span.end * k.tokens; first += k.tokens) {
        foreach (me = first ... first + k.tokens) {
            float query[HEAD], sum[HEAD], most = floatbits(0xff800000), total = 0.0f;
            for (uniform int d = 0; d < HEAD; d++) query[d] = k.queries[me * HEAD + d], sum[d] = 0.0f;
            for (uniform int other = first, last = reduce_max(me); other <= last; other++) {
                float score = 0.0f;
#pragma unroll
                for (uniform int d = 0; d < HEAD; d++) score += query[d] * k.keys[other * HEAD + d];
                score = other <= me ? score * k.scale : floatbits(0xff800000);
                float new_most = max(most, score);
                float decay = other == first ? 0.0f : exp(most - new_most);
                float weight = other <= me ? exp(score - new_most) : 0.0f;
                total = total * decay + weight;
#pragma unroll
                for (uniform int d = 0; d < HEAD; d++) sum[d] = sum[d] * decay + weight * k.values[other * HEAD + d];
                most = new_most;
            }
            float portion = 1.0f / total;
            for (uniform int d = 0; d < HEAD; d++) k.out[me * HEAD + d] = sum[d] * portion;
        }
    }
}
