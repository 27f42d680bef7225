enum { BLOCK = 128, LANES = 32 };

// A shuffle is two barriers on a CPU, so one work-item adds up a row's sums.
static inline float sum_row(local float* partials, float value) {
    int me = get_local_id(0), first = me - me % LANES;
    partials[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == first) {
        for (int other = 1; other < LANES; other++) value += partials[first + other];
        partials[first] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partials[first];
}

kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
layer_norm(int rows, int columns, global const float* restrict gain, global const float* restrict bias,
           global const float* restrict x, global float* restrict y) {
    local float partials[2][BLOCK];
    size_t row = get_global_id(0) / LANES;
    // Work-items past the last row still reach the barriers.
    int lane = get_local_id(0) % LANES, end = row < rows ? columns : 0;
    x += row * columns;
    y += row * columns;
    float sum = 0.0f, squares = 0.0f;
    for (int i = lane; i < end; i += LANES) sum += x[i];
    float mean = sum_row(partials[0], sum) / columns;
    for (int i = lane; i < end; i += LANES) squares += (x[i] - mean) * (x[i] - mean);
    float scale = 1.0f / sqrt(sum_row(partials[1], squares) / columns + 1e-5f);
    for (int i = lane; i < end; i += LANES) y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
}
