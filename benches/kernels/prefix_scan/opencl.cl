enum { BLOCK = 256 };

// A shuffle is two barriers on a CPU, so one work-item scans the group's totals.
kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void
prefix_scan(global const uint4* restrict x, global uint4* restrict sums, global uint* restrict totals) {
    local uint before[BLOCK];
    uint4 items = x[get_global_id(0)];
    items.y += items.x;
    items.z += items.y;
    items.w += items.z;
    before[get_local_id(0)] = items.w;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_local_id(0) == 0) {
        uint total = 0;
        for (int i = 0; i < BLOCK; i++) {
            uint own = before[i];
            before[i] = total;
            total += own;
        }
        totals[get_group_id(0)] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[get_global_id(0)] = items + before[get_local_id(0)];
}
