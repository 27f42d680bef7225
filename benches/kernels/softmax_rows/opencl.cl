enum { BLOCK = 128, LANES = 32 };

kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
softmax_rows(int rows, int columns, global const float* restrict x, global float* restrict y) {
    local float maxima[BLOCK], sums[BLOCK];
    int me = get_local_id(0), lane = me % LANES, first = me - lane;
    size_t row = get_global_id(0) / LANES;
    // Work-items past the last row still reach the barriers.
    int end = row < rows ? columns : 0;
    x += row * columns;
    y += row * columns;

    float most = -INFINITY;
    for (int i = lane; i < end; i += LANES) most = fmax(most, x[i]);
    maxima[me] = most;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        for (int other = 1; other < LANES; other++) most = fmax(most, maxima[first + other]);
        maxima[first] = most;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    most = maxima[first];

    float sum = 0.0f;
    for (int i = lane; i < end; i += LANES) sum += exp(x[i] - most);
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0) {
        for (int other = 1; other < LANES; other++) sum += sums[first + other];
        sums[first] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float scale = 1.0f / sums[first];
    for (int i = lane; i < end; i += LANES) y[i] = exp(x[i] - most) * scale;
}
