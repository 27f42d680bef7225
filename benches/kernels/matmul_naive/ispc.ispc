#include "../support/part.isph"

struct Arguments {
    int m, n, depth;
    const float *a, *b;
    float *c;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.m, 1, part, parts);
    for (uniform int row = span.first; row < span.end; row++) {
        foreach (column = 0 ... k.n) {
            float sum = 0.0f;
            for (uniform int i = 0; i < k.depth; i++) sum += k.a[row * k.depth + i] * k.b[i * k.n + column];
            k.c[row * k.n + column] = sum;
        }
    }
}
