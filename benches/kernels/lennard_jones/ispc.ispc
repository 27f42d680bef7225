#include "../support/part.isph"

struct Atom {
    float x, y, z, unused;
};
struct Vec3 {
    float x, y, z;
};
struct Arguments {
    int n;
    float side, cutoff;
    const Atom *atoms;
    const int *counts, *neighbours;
    Vec3 *forces;
};

static inline float strength(float squared) {
    float inverse = 1.0f / squared;
    float sixth = inverse * inverse * inverse;
    return 24.0f * inverse * sixth * (2.0f * sixth - 1.0f);
}

static inline float nearest(float apart, uniform float side) { return apart - side * round(apart * (1.0f / side)); }

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    float shift = strength(k.cutoff * k.cutoff);
    foreach (me = span.first ... span.end) {
        Atom here = k.atoms[me];
        Vec3 sum = {0.0f, 0.0f, 0.0f};
        int count = k.counts[me];
        for (uniform int row = 0, rows = reduce_max(count); row < rows; row++) {
            if (row < count) {
                Atom other = k.atoms[k.neighbours[row * k.n + me]];
                float dx = nearest(here.x - other.x, k.side), dy = nearest(here.y - other.y, k.side);
                float dz = nearest(here.z - other.z, k.side);
                float squared = dx * dx + dy * dy + dz * dz;
                float scale = squared < k.cutoff * k.cutoff ? strength(squared) - shift : 0.0f;
                sum.x += scale * dx;
                sum.y += scale * dy;
                sum.z += scale * dz;
            }
        }
        k.forces[me] = sum;
    }
}
