enum { PAIRS = 64 };

kernel void rotary_embedding(int width, int tokens, global const uint* restrict positions,
                             global const float* restrict frequencies, global float* restrict pairs) {
    size_t x = get_global_id(0), token = get_global_id(1), i = 2 * (token * width + x);
    float cosine, sine = sincos(positions[token] * frequencies[x % PAIRS], &cosine);
    float a = pairs[i], b = pairs[i + 1];
    pairs[i] = a * cosine - b * sine;
    pairs[i + 1] = a * sine + b * cosine;
}
