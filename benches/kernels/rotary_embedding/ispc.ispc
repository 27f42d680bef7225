#include "../support/part.isph"

#define PAIRS 64

struct Arguments {
    int width, tokens;
    const unsigned int *positions;
    const float *frequencies;
    float *pairs;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.tokens, 1, part, parts);
    for (uniform int token = span.first; token < span.end; token++) {
        for (uniform int x = 0; x < k.width; x += programCount) {
            float angle = (uniform float)k.positions[token] * k.frequencies[x % PAIRS + programIndex];
            // ISPC's `sincos` loses accuracy on large angles, so whole turns are taken off first, in two parts.
            float turns = round(angle * 0.15915494f), sine, cosine, a, b;
            sincos(angle - turns * 6.28125f - turns * 1.9353072e-3f, &sine, &cosine);
            uniform float *uniform pairs = k.pairs + 2 * (token * k.width + x);
            aos_to_soa2(pairs, &a, &b);
            soa_to_aos2(a * cosine - b * sine, a * sine + b * cosine, pairs);
        }
    }
}
