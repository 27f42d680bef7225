#include "../support/part.isph"

struct Arguments {
    int rows, columns;
    const float *x;
    float *y;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.rows, 1, part, parts);
    for (uniform int row = span.first; row < span.end; row++) {
        const uniform float *uniform x = k.x + row * k.columns;
        uniform float *uniform y = k.y + row * k.columns;
        float maxima = x[0], sums = 0.0f;
        foreach (i = 0 ... k.columns) maxima = max(maxima, x[i]);
        uniform float most = reduce_max(maxima);
        foreach (i = 0 ... k.columns) sums += exp(x[i] - most);
        uniform float scale = 1.0f / reduce_add(sums);
        foreach (i = 0 ... k.columns) y[i] = exp(x[i] - most) * scale;
    }
}
