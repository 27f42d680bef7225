#include "../support/part.isph"

struct Arguments {
    int n, columns;
    const float *bias, *x;
    float *y;
};

// ISPC has no `tanh`, so this is the same function written with `exp`.
static inline float gelu(float x) { return x / (1.0f + exp(-2.0f * 0.7978846f * (x + 0.044715f * x * x * x))); }

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, k.columns, part, parts);
    for (uniform int row = span.first; row < span.end; row += k.columns) {
        foreach (i = 0 ... k.columns) k.y[row + i] = gelu(k.x[row + i] + k.bias[i]);
    }
}
