kernel void matmul_naive(int m, int n, int k, global const float* restrict a, global const float* restrict b,
                         global float* restrict c) {
    size_t column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}
