enum { BLOCK = 256, LANES = 8 };

// A shuffle is two barriers on a CPU, so one work-item adds up a row's sums.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
sparse_lanes(int rows, global const int* restrict starts, global const int* restrict columns,
             global const float* restrict values, global const float* restrict x, global float* restrict y) {
    local float partials[BLOCK];
    int me = get_local_id(0), lane = me % LANES, row = get_global_id(0) / LANES;
    float sum = 0.0f;
    if (row < rows) {
        for (int entry = starts[row] + lane, end = starts[row + 1]; entry < end; entry += LANES) {
            sum += values[entry] * x[columns[entry]];
        }
    }
    partials[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (lane == 0 && row < rows) {
        for (int other = 1; other < LANES; other++) sum += partials[me + other];
        y[row] = sum;
    }
}
