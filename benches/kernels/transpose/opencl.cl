enum { TILE = 32, ROWS_PER_PASS = 8 };

kernel __attribute__((reqd_work_group_size(TILE, ROWS_PER_PASS, 1))) void
transpose(int width, int height, global const float* restrict input, global float* restrict output) {
    local float tile[TILE][TILE + 1];
    size_t left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, x = get_local_id(0);
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS_PER_PASS; pass++) {
        size_t y = pass * ROWS_PER_PASS + get_local_id(1);
        if (left + x < width && top + y < height) tile[y][x] = input[(top + y) * width + left + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int pass = 0; pass < TILE / ROWS_PER_PASS; pass++) {
        size_t y = pass * ROWS_PER_PASS + get_local_id(1);
        if (top + x < height && left + y < width) output[(left + y) * height + top + x] = tile[x][y];
    }
}
