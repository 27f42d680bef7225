#include "../support/part.isph"

struct Arguments {
    int rows;
    const int *starts, *columns;
    const float *values, *x;
    float *y;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.rows, 64, part, parts);
    foreach (row = span.first ... span.end) {
        float sum = 0.0f;
        for (int entry = k.starts[row], end = k.starts[row + 1]; entry < end; entry++) {
            sum += k.values[entry] * k.x[k.columns[entry]];
        }
        k.y[row] = sum;
    }
}
