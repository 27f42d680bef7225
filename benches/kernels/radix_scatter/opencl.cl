enum { BLOCK = 256, DIGITS = 16, LANES = 32, WARPS = BLOCK / LANES };

// A ballot is two barriers on a CPU, so the first work-item of each 32 ranks their keys.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
radix_scatter(int shift, global const uint* restrict keys, global const int* restrict offsets,
              global uint* restrict sorted) {
    local int places[WARPS][DIGITS], ranks[BLOCK];
    int me = get_local_id(0), warp = me / LANES;
    keys += get_group_id(0) * BLOCK;
    if (me % LANES == 0) {
        for (int digit = 0; digit < DIGITS; digit++) places[warp][digit] = 0;
        for (int i = me; i < me + LANES; i++) ranks[i] = places[warp][(keys[i] >> shift) % DIGITS]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (me < DIGITS) {
        int next = offsets[me * get_num_groups(0) + get_group_id(0)];
        for (int other = 0; other < WARPS; other++) {
            int count = places[other][me];
            places[other][me] = next;
            next += count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sorted[places[warp][(keys[me] >> shift) % DIGITS] + ranks[me]] = keys[me];
}
