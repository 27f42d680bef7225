#include "../support/part.isph"

struct Arguments {
    int n;
    float a;
    const float *x;
    float *y;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (i = span.first ... span.end) {
        k.y[i] += k.a * k.x[i];
    }
}
