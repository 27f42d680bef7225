#include "../support/part.isph"

#define RADIUS 2
#define SIDE 5

struct Arguments {
    int width, height;
    float weights[SIDE][SIDE];
    const float *image;
    float *out;
};

static inline void filter(const uniform Arguments& k, int x, uniform int y, uniform bool is_edge) {
    float sum = 0.0f;
#pragma unroll
    for (uniform int j = 0; j < SIDE; j++) {
        const uniform float *uniform row = k.image + clamp(y + j - RADIUS, 0, k.height - 1) * k.width;
#pragma unroll
        for (uniform int i = 0; i < SIDE; i++) {
            sum += k.weights[j][i] * (is_edge ? row[clamp(x + i - RADIUS, 0, k.width - 1)] : row[x + i - RADIUS]);
        }
    }
    k.out[y * k.width + x] = sum;
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.height, 1, part, parts);
    for (uniform int y = span.first; y < span.end; y++) {
        foreach (x = RADIUS ... k.width - RADIUS) filter(k, x, y, false);
        foreach (edge = 0 ... 2 * RADIUS) filter(k, edge < RADIUS ? edge : edge + k.width - 2 * RADIUS, y, true);
    }
}
