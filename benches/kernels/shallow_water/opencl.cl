#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GRAVITY 9.81

typedef struct {
    double q[3];
} State;

static inline State flux(State s, int axis, double* speed) {
    double depth = s.q[0], velocity = s.q[1 + axis] / depth;
    State f = {{s.q[0] * velocity, s.q[1] * velocity, s.q[2] * velocity}};
    f.q[1 + axis] += 0.5 * GRAVITY * depth * depth;
    *speed = fabs(velocity) + sqrt(GRAVITY * depth);
    return f;
}

static inline State through_face(State low, State high, int axis) {
    double low_speed, high_speed;
    State from_low = flux(low, axis, &low_speed), from_high = flux(high, axis, &high_speed), f;
    double speed = fmax(low_speed, high_speed);
#pragma unroll
    for (int k = 0; k < 3; k++) f.q[k] = 0.5 * (from_low.q[k] + from_high.q[k] - speed * (high.q[k] - low.q[k]));
    return f;
}

#define AT(x, y) (State){{h[(y) * width + (x)], hu[(y) * width + (x)], hv[(y) * width + (x)]}}
#define NEXT(k) here.q[k] - ratio * (east.q[k] - west.q[k] + north.q[k] - south.q[k])

kernel void shallow_water(int width, int height, double ratio, global const double* restrict h,
                          global const double* restrict hu, global const double* restrict hv,
                          global double* restrict new_h, global double* restrict new_hu,
                          global double* restrict new_hv) {
    size_t x = get_global_id(0), y = get_global_id(1);
    State here = AT(x, y);
    State west = through_face(AT(x == 0 ? width - 1 : x - 1, y), here, 0);
    State east = through_face(here, AT(x + 1 == width ? 0 : x + 1, y), 0);
    State south = through_face(AT(x, y == 0 ? height - 1 : y - 1), here, 1);
    State north = through_face(here, AT(x, y + 1 == height ? 0 : y + 1), 1);
    new_h[y * width + x] = NEXT(0);
    new_hu[y * width + x] = NEXT(1);
    new_hv[y * width + x] = NEXT(2);
}
