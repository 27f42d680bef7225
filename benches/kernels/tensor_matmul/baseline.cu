// The algorithm of examples/tensor_matmul/kernel.rs, which explains it.
// It needs sm_80, and 98,304 bytes of dynamic shared memory.
// H100 size: m = n = k = 4096; 16 x 32 blocks of 256.
// Moves at least 8 n^2 = 134 MB; 2 n^3 = 137 Gflop.
#include <cuda_fp16.h>

constexpr int ROWS = 128, COLUMNS = 256, DEPTH = 32, STAGES = 4, THREADS = 256, PATCH = 4, RUN = 8;
constexpr int B_START = ROWS * DEPTH, STAGE = B_START + DEPTH * COLUMNS;

#define INLINE static __device__ __forceinline__

INLINE int a_place(int row, int column) { return row * DEPTH + (column ^ (row / 2 % 4 * RUN)); }
INLINE int b_place(int row, int column) { return B_START + row * COLUMNS + (column ^ (row % 8 * RUN)); }

INLINE void copy_or_zero(unsigned to, const half* from, int rows, int pitch, int row, int column) {
    bool inside = row < rows && column < pitch;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :: "r"(to), "l"(from + (inside ? row * pitch + column : 0)), "r"(inside ? 16 : 0) : "memory");
}

struct Factors { unsigned a[PATCH][4], b[PATCH][4]; };

INLINE void add_products(float (&sums)[PATCH][2 * PATCH][4], const Factors& f) {
#pragma unroll
    for (int i = 0; i < PATCH; i++) {
#pragma unroll
        for (int j = 0; j < 2 * PATCH; j++) {
            float* s = sums[i][j];
            const unsigned *a = f.a[i], *b = f.b[j / 2] + j % 2 * 2;
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                         : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS)
tensor_matmul(int m, int n, int k, const half* __restrict__ a, const half* __restrict__ b, float* __restrict__ c) {
    extern __shared__ __align__(16) half memory[];
    unsigned ring = __cvta_generic_to_shared(memory), thread = threadIdx.x, lane = thread % 32;
    int a_pitch = (k + RUN - 1) / RUN * RUN, pitch = (n + RUN - 1) / RUN * RUN;
    int top = blockIdx.y * ROWS, left = blockIdx.x * COLUMNS;
    int down = thread / 128 * 64, across = thread / 32 % 4 * 64;

    auto fetch = [&](unsigned step) {
        int stage = step % STAGES * STAGE, depth = step * DEPTH;
        int row = thread / 4, column = thread % 4 * RUN;
#pragma unroll
        for (int lower = 0; lower < ROWS; lower += 64)
            copy_or_zero(ring + 2 * (stage + lower * DEPTH + a_place(row, column)), a, m, a_pitch, top + row + lower, depth + column);
        row = thread / 32, column = lane * RUN;
#pragma unroll
        for (int lower = 0; lower < DEPTH; lower += 8)
            copy_or_zero(ring + 2 * (stage + lower * COLUMNS + b_place(row, column)), b, k, pitch, depth + row + lower, left + column);
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    auto load = [&](unsigned step, int depth) {
        int stage = step % STAGES * STAGE, row = lane % 16, column = lane / 16 * RUN;
        Factors f;
#pragma unroll
        for (int i = 0; i < PATCH; i++)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                         : "=r"(f.a[i][0]), "=r"(f.a[i][1]), "=r"(f.a[i][2]), "=r"(f.a[i][3])
                         : "r"(ring + 2 * (stage + (down + 16 * i) * DEPTH + a_place(row, depth + column))) : "memory");
#pragma unroll
        for (int j = 0; j < PATCH; j++)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                         : "=r"(f.b[j][0]), "=r"(f.b[j][1]), "=r"(f.b[j][2]), "=r"(f.b[j][3])
                         : "r"(ring + 2 * (stage + depth * COLUMNS + across + b_place(row, 16 * j + column))) : "memory");
        return f;
    };
    auto await_next_stage = [] {
        asm volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory");
        __syncthreads();
    };

#pragma unroll
    for (int step = 0; step < STAGES - 1; step++) fetch(step);
    await_next_stage();
    float sums[PATCH][2 * PATCH][4] = {};
    Factors first_half = load(0, 0);
    for (int step = 0; step * DEPTH < k; step++) {
        Factors second_half = load(step, 16);
        fetch(step + STAGES - 1);
        add_products(sums, first_half);
        await_next_stage();
        first_half = load(step + 1, 0);
        add_products(sums, second_half);
    }
    asm volatile("cp.async.wait_all;" ::: "memory");

#pragma unroll
    for (int i = 0; i < 2 * PATCH; i++) {
#pragma unroll
        for (int j = 0; j < 2 * PATCH; j++) {
            int row = top + down + 8 * i + lane / 4, column = left + across + 8 * j + lane % 4 * 2;
            const float* pair = sums[i / 2][j] + i % 2 * 2;
            if (row < m && column < pitch) *reinterpret_cast<float2*>(c + row * pitch + column) = make_float2(pair[0], pair[1]);
        }
    }
}
