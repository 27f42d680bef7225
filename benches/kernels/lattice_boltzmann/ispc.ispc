#include "../support/part.isph"

struct Arguments {
    int width, height;
    float omega;
    const float *old;
    float *next;
};

static const uniform int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const uniform float W[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

// `rows` holds where each direction's upstream row starts.
static inline void update(const uniform Arguments& k, const uniform int rows[], uniform int y, int x, int left, int right) {
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
#pragma unroll
    for (uniform int q = 0; q < 9; q++) {
        const uniform float *uniform row = k.old + rows[q];
        f[q] = CX[q] == 1 ? row[left] : CX[q] == -1 ? row[right] : row[x];
        density += f[q];
        ux += CX[q] * f[q];
        uy += CY[q] * f[q];
    }
    ux /= density;
    uy /= density;
    float at_rest = 1.0f - 1.5f * (ux * ux + uy * uy);
#pragma unroll
    for (uniform int q = 0; q < 9; q++) {
        float along = CX[q] * ux + CY[q] * uy;
        float equilibrium = W[q] * density * (at_rest + along * (3.0f + 4.5f * along));
        k.next[(q * k.height + y) * k.width + x] = f[q] + k.omega * (equilibrium - f[q]);
    }
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.height, 1, part, parts);
    for (uniform int y = span.first; y < span.end; y++) {
        uniform int rows[9], last = k.width - 1;
        for (uniform int q = 0; q < 9; q++) rows[q] = (q * k.height + (y + k.height - CY[q]) % k.height) * k.width;
        foreach (x = 1 ... last) update(k, rows, y, x, x - 1, x + 1);
        foreach (edge = 0 ... 2) update(k, rows, y, edge * last, last - edge, 1 - edge);
    }
}
