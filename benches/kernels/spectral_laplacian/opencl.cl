enum { NQ = 4, LEVELS = 63, SLAB = 16 };

typedef struct {
    float m[NQ][NQ];
} Matrix;
typedef struct {
    float g11, g12, g22, wj;
} Geometry;

kernel __attribute__((reqd_work_group_size(SLAB, NQ, NQ))) void
spectral_laplacian(Matrix d, global const Geometry* restrict geometry, global const float* restrict p,
                   global float* restrict out) {
    local float field[NQ][NQ][SLAB], a[NQ][NQ][SLAB], b[NQ][NQ][SLAB];
    size_t level = get_local_id(0), i = get_local_id(1), j = get_local_id(2);
    size_t node = (get_group_id(0) * NQ + j) * NQ + i;
    size_t v = get_group_id(1) * SLAB + level;
    size_t point = node * LEVELS + v;
    bool live = v < LEVELS;

    field[j][i][level] = live ? p[point] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);

    Geometry g = geometry[node];
    float g1 = 0.0f, g2 = 0.0f;
#pragma unroll
    for (int k = 0; k < NQ; k++) {
        g1 += d.m[i][k] * field[j][k][level];
        g2 += d.m[j][k] * field[k][i][level];
    }
    a[j][i][level] = g.wj * (g.g11 * g1 + g.g12 * g2);
    b[j][i][level] = g.wj * (g.g12 * g1 + g.g22 * g2);
    barrier(CLK_LOCAL_MEM_FENCE);

    float along_i = 0.0f, along_j = 0.0f;
#pragma unroll
    for (int k = 0; k < NQ; k++) {
        along_i += d.m[k][i] * a[j][k][level];
        along_j += d.m[k][j] * b[k][i][level];
    }
    if (live) out[point] = -(along_i + along_j) / g.wj;
}
