#include "../support/part.isph"

struct Arguments {
    int width, height;
    float alpha;
    const float *u;
    float *next;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.height, 1, part, parts);
    for (uniform int y = span.first; y < span.end; y++) {
        const uniform float *uniform u = k.u + y * k.width;
        uniform float *uniform next = k.next + y * k.width;
        if (y == 0 || y + 1 == k.height) {
            foreach (x = 0 ... k.width) next[x] = u[x];
            continue;
        }
        next[0] = u[0];
        foreach (x = 1 ... k.width - 1) {
            float around = u[x - 1] + u[x + 1] + u[x - k.width] + u[x + k.width];
            next[x] = u[x] + k.alpha * (around - 4.0f * u[x]);
        }
        next[k.width - 1] = u[k.width - 1];
    }
}
