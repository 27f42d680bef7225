enum { BLOCK = 128, LANES = 32, WORDS_PER_SCALE = 4 };

// A shuffle is two barriers on a CPU, so one work-item adds up a row's sums.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
quantised_matvec(int rows, int words, global const uint* restrict weights, global const float* restrict scales,
                 global const float* restrict x, global float* restrict y) {
    local float partials[BLOCK];
    int me = get_local_id(0), lane = me % LANES, row = get_global_id(0) / LANES, end = row < rows ? words : 0;
    float sum = 0.0f;
    for (int i = lane; i < end; i += LANES) {
        uint at = row * words + i, word = weights[at];
        float dot = 0.0f;
#pragma unroll
        for (int k = 0; k < 8; k++) dot += ((int)((word >> (4 * k)) & 15) - 8) * x[8 * i + k];
        sum += scales[at / WORDS_PER_SCALE] * dot;
    }
    partials[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (lane == 0 && row < rows) {
        for (int other = 1; other < LANES; other++) sum += partials[me + other];
        y[row] = sum;
    }
}
