enum { BINS = 256 };

kernel __attribute__((reqd_work_group_size(BINS, 1, 1))) void
histogram(int n, global const uint* restrict words, global uint* restrict counts) {
    local uint bins[BINS];
    size_t bin = get_local_id(0);
    bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) {
        uint word = words[i];
        for (int shift = 0; shift < 32; shift += 8) atomic_inc(&bins[(word >> shift) & 0xff]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (bins[bin] != 0) atomic_add(&counts[bin], bins[bin]);
}
