enum { STAGES = 9, POINTS = 1 << STAGES, BLOCK = POINTS / 2 };

kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
fft_shared(global const float2* restrict twiddles, global const float2* restrict signals,
           global float2* restrict spectra) {
    local float2 points[POINTS];
    uint me = get_local_id(0), first = get_group_id(0) * POINTS;
    points[__builtin_bitreverse32(me) >> (32 - STAGES)] = signals[first + me];
    points[__builtin_bitreverse32(me + BLOCK) >> (32 - STAGES)] = signals[first + me + BLOCK];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int stage = 0; stage < STAGES; stage++) {
        uint span = 1 << stage, k = me & (span - 1), low = 2 * (me - k) + k;
        float2 a = points[low], p = points[low + span], w = twiddles[k * (BLOCK >> stage)];
        float2 b = (float2)(p.x * w.x - p.y * w.y, p.x * w.y + p.y * w.x);
        points[low] = a + b;
        points[low + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    spectra[first + me] = points[me];
    spectra[first + me + BLOCK] = points[me + BLOCK];
}
