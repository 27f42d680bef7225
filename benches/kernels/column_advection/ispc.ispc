#include "../support/part.isph"

#define LEVELS 63
#define FACES (LEVELS + 1)

struct Arguments {
    int n;
    const float *x, *w, *face_jacobian, *cell_jacobian;
    float *y;
};

static inline float third_order(float far, float near, float downwind) {
    return (-2.0f * far + 10.0f * near + 4.0f * downwind) * (1.0f / 12.0f);
}

static inline float flux(const uniform float x[], const uniform float w[], const uniform float jacobian[], int f) {
    float result = 0.0f;
    if (f != 0 & f != LEVELS) {
        float wind = w[f], value;
        if (f == LEVELS - 1 | (f > 1 & wind > 0.0f)) {
            value = third_order(x[f - 2], x[f - 1], x[f]);
        } else {
            value = third_order(x[f + 1], x[f], x[f - 1]);
        }
        result = jacobian[f] * wind * value;
    }
    return result;
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n / LEVELS, 1, part, parts);
    for (uniform int c = span.first; c < span.end; c++) {
        const uniform float *uniform x = k.x + c * LEVELS;
        const uniform float *uniform w = k.w + c * FACES;
        const uniform float *uniform jacobian = k.face_jacobian + c * FACES;
        foreach (level = 0 ... LEVELS) {
            int i = c * LEVELS + level;
            k.y[i] = (flux(x, w, jacobian, level + 1) - flux(x, w, jacobian, level)) / k.cell_jacobian[i];
        }
    }
}
