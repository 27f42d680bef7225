// H100 size: n = 2^26 numbers; 65536 blocks of 256.
// Moves 8 n = 537 MB; no flops.
constexpr int BLOCK = 256, WARPS = BLOCK / 32;

extern "C" __global__ void __launch_bounds__(BLOCK)
prefix_scan(const uint4* __restrict__ x, uint4* __restrict__ sums, unsigned* __restrict__ totals) {
    __shared__ unsigned warp_totals[WARPS];
    int i = blockIdx.x * BLOCK + threadIdx.x, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    uint4 items = x[i];
    items.y += items.x;
    items.z += items.y;
    items.w += items.z;

    unsigned through_me = items.w;
#pragma unroll
    for (int delta = 1; delta < 32; delta *= 2) {
        unsigned earlier = __shfl_up_sync(0xffffffffu, through_me, delta);
        if (lane >= delta) through_me += earlier;
    }
    if (lane == 31) warp_totals[warp] = through_me;
    __syncthreads();
#pragma unroll
    for (int other = 0; other < WARPS - 1; other++) {
        if (other < warp) through_me += warp_totals[other];
    }

    unsigned before = through_me - items.w;
    sums[i] = make_uint4(items.x + before, items.y + before, items.z + before, through_me);
    if (threadIdx.x == BLOCK - 1) totals[blockIdx.x] = through_me;
}
