// H100 size: 2^22 vertices of 2 to 13 edges, a quarter of them in the frontier; about 4096 blocks of 256.
// Follows n = 8 million edges, each with an atomic; moves at least 4 n = 31 MB; no flops.
extern "C" __global__ void graph_search(int count, unsigned level, const int* __restrict__ frontier,
                                        const int* __restrict__ starts, const int* __restrict__ edges,
                                        unsigned* __restrict__ levels, unsigned* __restrict__ is_next) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    int vertex = frontier[i];
    for (int edge = starts[vertex], end = starts[vertex + 1]; edge < end; edge++) {
        int neighbour = edges[edge];
        if (atomicMin(&levels[neighbour], level) > level) is_next[neighbour] = 1;
    }
}
