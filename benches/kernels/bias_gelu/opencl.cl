static inline float gelu(float x) { return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x))); }

kernel void bias_gelu(int n, int columns, global const float* restrict bias, global const float* restrict x,
                      global float* restrict y) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = gelu(x[i] + bias[i % columns]);
}
