enum { LEVELS = 63, FACES = LEVELS + 1 };

static inline float third_order(float far, float near, float downwind) {
    return (-2.0f * far + 10.0f * near + 4.0f * downwind) * (1.0f / 12.0f);
}

static inline float flux(global const float* x, global const float* w, global const float* jacobian, int f) {
    if (f == 0 || f == LEVELS) return 0.0f;
    float wind = w[f];
    bool from_below = f == LEVELS - 1 || (f > 1 && wind > 0.0f);
    float value = from_below ? third_order(x[f - 2], x[f - 1], x[f]) : third_order(x[f + 1], x[f], x[f - 1]);
    return jacobian[f] * wind * value;
}

kernel void column_advection(int n, global const float* restrict x, global const float* restrict w,
                             global const float* restrict face_jacobian, global const float* restrict cell_jacobian,
                             global float* restrict y) {
    int i = get_global_id(0), c = i / LEVELS, k = i % LEVELS;
    x += c * LEVELS;
    w += c * FACES;
    face_jacobian += c * FACES;
    y[i] = (flux(x, w, face_jacobian, k + 1) - flux(x, w, face_jacobian, k)) / cell_jacobian[i];
}
