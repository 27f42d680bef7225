// H100 size: 2^21 rows of 4 to 27 entries, n = 33 million; 8192 blocks of 256.
// Moves 8 n + 12 rows = 285 MB; 2 n = 65 Mflop.
extern "C" __global__ void sparse_rows(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
                                       const float* __restrict__ values, const float* __restrict__ x,
                                       float* __restrict__ y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int entry = starts[row], end = starts[row + 1]; entry < end; entry++) sum += values[entry] * x[columns[entry]];
    y[row] = sum;
}
