// H100 size: 4096 x 2048 cells, n = 2^23; 128 x 256 blocks of 32 x 8.
// Moves 48 n = 403 MB; about 130 n = 1.1 Gflop in double precision, with 6 n divisions and 5 n roots.
constexpr double GRAVITY = 9.81;

struct State {
    double q[3];
};

template <int AXIS>
static __device__ __forceinline__ State flux(State s, double& speed) {
    double depth = s.q[0], velocity = s.q[1 + AXIS] / depth;
    State f = {{s.q[0] * velocity, s.q[1] * velocity, s.q[2] * velocity}};
    f.q[1 + AXIS] += 0.5 * GRAVITY * depth * depth;
    speed = fabs(velocity) + sqrt(GRAVITY * depth);
    return f;
}

template <int AXIS>
static __device__ __forceinline__ State through_face(State low, State high) {
    double low_speed, high_speed;
    State from_low = flux<AXIS>(low, low_speed), from_high = flux<AXIS>(high, high_speed), f;
    double speed = fmax(low_speed, high_speed);
#pragma unroll
    for (int k = 0; k < 3; k++) f.q[k] = 0.5 * (from_low.q[k] + from_high.q[k] - speed * (high.q[k] - low.q[k]));
    return f;
}

extern "C" __global__ void shallow_water(int width, int height, double ratio, const double* __restrict__ h,
                                         const double* __restrict__ hu, const double* __restrict__ hv,
                                         double* __restrict__ new_h, double* __restrict__ new_hu,
                                         double* __restrict__ new_hv) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    auto at = [&](int x, int y) {
        int i = y * width + x;
        return State{{h[i], hu[i], hv[i]}};
    };
    State here = at(x, y);
    State west = through_face<0>(at(x == 0 ? width - 1 : x - 1, y), here);
    State east = through_face<0>(here, at(x + 1 == width ? 0 : x + 1, y));
    State south = through_face<1>(at(x, y == 0 ? height - 1 : y - 1), here);
    State north = through_face<1>(here, at(x, y + 1 == height ? 0 : y + 1));
    auto next = [&](int k) { return here.q[k] - ratio * (east.q[k] - west.q[k] + north.q[k] - south.q[k]); };
    int i = y * width + x;
    new_h[i] = next(0);
    new_hu[i] = next(1);
    new_hv[i] = next(2);
}
