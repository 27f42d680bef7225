// H100 size: 2^19 rows of 16 to 111 entries, n = 33 million; 16384 blocks of 256.
// Moves 8 n + 12 rows = 273 MB; 2 n = 67 Mflop.
constexpr int BLOCK = 256, LANES = 8;

extern "C" __global__ void __launch_bounds__(BLOCK)
sparse_lanes(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
             const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y) {
    int row = (blockIdx.x * BLOCK + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
    if (row >= rows) return;
    float sum = 0.0f;
    for (int entry = starts[row] + lane, end = starts[row + 1]; entry < end; entry += LANES) {
        sum += values[entry] * x[columns[entry]];
    }
#pragma unroll
    for (int mask = LANES / 2; mask > 0; mask /= 2) sum += __shfl_xor_sync(0xffffffffu, sum, mask);
    if (lane == 0) y[row] = sum;
}
