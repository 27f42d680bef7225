#include "../support/part.isph"

struct Arguments {
    int width, height;
    double ratio;
    const double *h, *hu, *hv;
    double *new_h, *new_hu, *new_hv;
};
struct State {
    double q[3];
};

static const uniform double GRAVITY = 9.81d;

static inline State flux(State s, uniform int axis, double& speed) {
    double depth = s.q[0];
    double velocity = s.q[1 + axis] / depth;
    State f = {{s.q[0] * velocity, s.q[1] * velocity, s.q[2] * velocity}};
    f.q[1 + axis] += 0.5d * GRAVITY * depth * depth;
    speed = abs(velocity) + sqrt(GRAVITY * depth);
    return f;
}

static inline State through_face(State low, State high, uniform int axis) {
    double low_speed, high_speed;
    State from_low = flux(low, axis, low_speed), from_high = flux(high, axis, high_speed), f;
    double speed = max(low_speed, high_speed);
    for (uniform int i = 0; i < 3; i++) f.q[i] = 0.5d * (from_low.q[i] + from_high.q[i] - speed * (high.q[i] - low.q[i]));
    return f;
}

static inline State at(const uniform Arguments& k, int x, uniform int y) {
    int i = y * k.width + x;
    State s = {{k.h[i], k.hu[i], k.hv[i]}};
    return s;
}

static inline void update(const uniform Arguments& k, uniform int y, int x, int left, int right) {
    State here = at(k, x, y), next;
    State west = through_face(at(k, left, y), here, 0), east = through_face(here, at(k, right, y), 0);
    State south = through_face(at(k, x, y == 0 ? k.height - 1 : y - 1), here, 1);
    State north = through_face(here, at(k, x, y + 1 == k.height ? 0 : y + 1), 1);
    for (uniform int i = 0; i < 3; i++) next.q[i] = here.q[i] - k.ratio * (east.q[i] - west.q[i] + north.q[i] - south.q[i]);
    k.new_h[y * k.width + x] = next.q[0];
    k.new_hu[y * k.width + x] = next.q[1];
    k.new_hv[y * k.width + x] = next.q[2];
}

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.height, 1, part, parts);
    uniform int last = k.width - 1;
    for (uniform int y = span.first; y < span.end; y++) {
        foreach (x = 1 ... last) update(k, y, x, x - 1, x + 1);
        foreach (edge = 0 ... 2) update(k, y, edge * last, last - edge, 1 - edge);
    }
}
