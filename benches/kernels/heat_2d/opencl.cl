kernel void heat_2d(int width, int height, float alpha, global const float* restrict u, global float* restrict next) {
    size_t x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    float value = u[i];
    if (x > 0 && x + 1 < width && y > 0 && y + 1 < height) {
        float around = u[i - 1] + u[i + 1] + u[i - width] + u[i + width];
        value += alpha * (around - 4.0f * value);
    }
    next[i] = value;
}
