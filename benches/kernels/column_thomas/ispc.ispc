#include "../support/part.isph"

struct Arguments {
    int columns, levels;
    const float *lower, *diagonal, *upper;
    float *ratio, *x;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.columns, 64, part, parts);
    foreach (c = span.first ... span.end) {
        float r = 0.0f, value = 0.0f;
        for (uniform int level = 0; level < k.levels; level++) {
            int i = level * k.columns + c;
            float l = k.lower[i];
            float inverse = 1.0f / (k.diagonal[i] - l * r);
            r = k.upper[i] * inverse;
            value = (k.x[i] - l * value) * inverse;
            k.ratio[i] = r;
            k.x[i] = value;
        }
        for (uniform int level = k.levels - 2; level >= 0; level--) {
            int i = level * k.columns + c;
            value = k.x[i] - k.ratio[i] * value;
            k.x[i] = value;
        }
    }
}
