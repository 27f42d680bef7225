kernel void column_thomas(int columns, int levels, global const float* restrict lower,
                          global const float* restrict diagonal, global const float* restrict upper,
                          global float* restrict ratio, global float* restrict x) {
    size_t c = get_global_id(0);
    float r = 0.0f, value = 0.0f;
    for (int k = 0; k < levels; k++) {
        size_t i = k * columns + c;
        float l = lower[i];
        float inverse = 1.0f / (diagonal[i] - l * r);
        r = upper[i] * inverse;
        value = (x[i] - l * value) * inverse;
        ratio[i] = r;
        x[i] = value;
    }
    for (int k = levels - 2; k >= 0; k--) {
        size_t i = k * columns + c;
        value = x[i] - ratio[i] * value;
        x[i] = value;
    }
}
