enum { BLOCK = 256 };

static inline void add_atomically(volatile global float* total, float value) {
    volatile global uint* bits = (volatile global uint*)total;
    uint seen = *bits, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_uint(as_float(expected) + value));
    } while (seen != expected);
}

// A shuffle is two barriers on a CPU, so one work-item adds up the group's sums.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
reduce_sum(int n, global const float* restrict x, global float* restrict total) {
    local float partials[BLOCK];
    float sum = 0.0f;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i];
    partials[get_local_id(0)] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_local_id(0) == 0) {
        for (int i = 1; i < BLOCK; i++) sum += partials[i];
        add_atomically(total, sum);
    }
}
