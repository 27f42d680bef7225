#include "../support/part.isph"

struct Arguments {
    int nx, ny, nz;
    const float *gain, *hx, *hy, *hz;
    float *ex, *ey, *ez;
};

RUN {
    const uniform Arguments k = given;
    uniform int plane = k.nx * k.ny;
    uniform Span span = share(k.ny * k.nz, 1, part, parts);
    for (uniform int row = max(span.first, k.ny); row < span.end; row++) {
        if (row % k.ny == 0) continue;
        foreach (i = row * k.nx + 1 ... (row + 1) * k.nx) {
            float gain = k.gain[i], hx = k.hx[i], hy = k.hy[i], hz = k.hz[i];
            k.ex[i] += gain * ((hz - k.hz[i - k.nx]) - (hy - k.hy[i - plane]));
            k.ey[i] += gain * ((hx - k.hx[i - plane]) - (hz - k.hz[i - 1]));
            k.ez[i] += gain * ((hy - k.hy[i - 1]) - (hx - k.hx[i - k.nx]));
        }
    }
}
