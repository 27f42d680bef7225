enum { TILE = 64, DEPTH = 16, PATCH = 4, SIDE = TILE / PATCH, THREADS = SIDE * SIDE };

static inline float get_or_zero(global const float* data, int rows, int columns, int row, int column) {
    return row < rows && column < columns ? data[row * columns + column] : 0.0f;
}

kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1))) void
matmul_tiled(int m, int n, int k, global const float* restrict a, global const float* restrict b,
             global float* restrict c) {
    local float a_tile[DEPTH][TILE + 4], b_tile[DEPTH][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int top = get_group_id(1) * TILE, left = get_group_id(0) * TILE;

    float4 sums[PATCH] = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int start = 0; start < k; start += DEPTH) {
#pragma unroll
        for (int pass = 0; pass < TILE * DEPTH / THREADS; pass++) {
            int e = pass * THREADS + y * SIDE + x;
            a_tile[e % DEPTH][e / DEPTH] = get_or_zero(a, m, k, top + e / DEPTH, start + e % DEPTH);
            b_tile[e / TILE][e % TILE] = get_or_zero(b, k, n, start + e / TILE, left + e % TILE);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth++) {
            float4 b_part = vload4(x, b_tile[depth]);
#pragma unroll
            for (int i = 0; i < PATCH; i++) sums[i] += a_tile[depth][y * PATCH + i] * b_part;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int i = 0; i < PATCH; i++) {
        float patch[PATCH] = {sums[i].x, sums[i].y, sums[i].z, sums[i].w};
#pragma unroll
        for (int j = 0; j < PATCH; j++) {
            int row = top + y * PATCH + i, column = left + x * PATCH + j;
            if (row < m && column < n) c[row * n + column] = patch[j];
        }
    }
}
