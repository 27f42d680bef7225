#include "../support/part.isph"

struct Arguments {
    int rows;
    const int *starts, *columns;
    const float *values, *x;
    float *y;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.rows, 1, part, parts);
    for (uniform int row = span.first; row < span.end; row++) {
        float sums = 0.0f;
        foreach (entry = k.starts[row] ... k.starts[row + 1]) sums += k.values[entry] * k.x[k.columns[entry]];
        k.y[row] = reduce_add(sums);
    }
}
