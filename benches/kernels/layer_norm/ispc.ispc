#include "../support/part.isph"

struct Arguments {
    int rows, columns;
    const float *gain, *bias, *x;
    float *y;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.rows, 1, part, parts);
    for (uniform int row = span.first; row < span.end; row++) {
        const uniform float *uniform x = k.x + row * k.columns;
        uniform float *uniform y = k.y + row * k.columns;
        float sums = 0.0f, squares = 0.0f;
        foreach (i = 0 ... k.columns) sums += x[i];
        uniform float mean = reduce_add(sums) / k.columns;
        foreach (i = 0 ... k.columns) squares += (x[i] - mean) * (x[i] - mean);
        uniform float scale = 1.0f / sqrt(reduce_add(squares) / k.columns + 1e-5f);
        foreach (i = 0 ... k.columns) y[i] = (x[i] - mean) * scale * k.gain[i] + k.bias[i];
    }
}
