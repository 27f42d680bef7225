#include "../support/part.isph"

#define LEVELS 63
static const uniform float GRAVITY = 9.81f, CV = 717.5f, R = 287.0f;

struct Arguments {
    int n;
    float dz;
    const float *rho, *rho_e, *u, *v;
    float *pressure;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (i = span.first ... span.end) {
        float height = ((float)(i - i / LEVELS * LEVELS) + 0.5f) * k.dz;
        float kinetic = 0.5f * (k.u[i] * k.u[i] + k.v[i] * k.v[i]);
        float internal = k.rho_e[i] / k.rho[i] - kinetic - GRAVITY * height;
        k.pressure[i] = k.rho[i] * (R / CV) * internal;
    }
}
