#include "../support/part.isph"

#define WORDS_PER_SCALE 4

struct Arguments {
    int rows, words;
    const uint32 *weights;
    const float *scales, *x;
    float *y;
};

// Each lane takes one weight of a word, so that `x` is read in order.
RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.rows, 1, part, parts);
    for (uniform int row = span.first; row < span.end; row++) {
        float sums = 0.0f;
        for (uniform int i = 0; i < k.words; i += WORDS_PER_SCALE) {
            uniform int at = row * k.words + i;
            float dots = 0.0f;
#pragma unroll
            for (uniform int first = 0; first < 8 * WORDS_PER_SCALE; first += programCount) {
                uint32 word = k.weights[at + first / 8];
                if (programCount > 8) word = programIndex < 8 ? word : k.weights[at + first / 8 + 1];
                int weight = (int)((word >> (4 * ((first + programIndex) & 7))) & 15) - 8;
                dots += weight * k.x[8 * i + first + programIndex];
            }
            sums += k.scales[at / WORDS_PER_SCALE] * dots;
        }
        k.y[row] = reduce_add(sums);
    }
}
