#include "../support/part.isph"

struct Particle {
    float x, y, u, v;
};
struct Arguments {
    int n, width, height;
    float dt;
    const float *field;
    Particle *particles;
};

static inline float lerp(float from, float to, float t) { return from + t * (to - from); }

static inline float interpolate(const uniform float field[], uniform int width, int at, float s, float t) {
    float low = lerp(field[2 * at], field[2 * at + 2], s);
    return lerp(low, lerp(field[2 * (at + width)], field[2 * (at + width) + 2], s), t);
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (me = span.first ... span.end) {
        Particle p = k.particles[me];
        int i = min((int)p.x, k.width - 2), j = min((int)p.y, k.height - 2);
        int at = j * k.width + i;
        p.u += k.dt * interpolate(k.field, k.width, at, p.x - i, p.y - j);
        p.v += k.dt * interpolate(k.field + 1, k.width, at, p.x - i, p.y - j);
        p.x = clamp(p.x + k.dt * p.u, 0.0f, k.width - 1.0f);
        p.y = clamp(p.y + k.dt * p.v, 0.0f, k.height - 1.0f);
        k.particles[me] = p;
    }
}
