// H100 size: n = 2^25 keys; 131072 blocks of 256.
// Moves 8.25 n = 277 MB; no flops.
constexpr int BLOCK = 256, BITS = 4, DIGITS = 1 << BITS, WARPS = BLOCK / 32;

extern "C" __global__ void __launch_bounds__(BLOCK)
radix_scatter(int shift, const unsigned* __restrict__ keys, const int* __restrict__ offsets,
              unsigned* __restrict__ sorted) {
    __shared__ int places[WARPS * DIGITS];
    unsigned me = threadIdx.x, key = keys[blockIdx.x * BLOCK + me], digit = (key >> shift) % DIGITS;
    if (me < WARPS * DIGITS) places[me] = 0;
    __syncthreads();

    unsigned alike = 0xffffffffu;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) {
        bool is_set = (digit >> bit) & 1;
        unsigned votes = __ballot_sync(0xffffffffu, is_set);
        alike &= is_set ? votes : ~votes;
    }
    int rank = __popc(alike & ((1u << me % 32) - 1)), place = me / 32 * DIGITS + digit;
    if (rank == 0) places[place] = __popc(alike);
    __syncthreads();

    if (me < DIGITS) {
        int next = offsets[me * gridDim.x + blockIdx.x];
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            int count = places[warp * DIGITS + me];
            places[warp * DIGITS + me] = next;
            next += count;
        }
    }
    __syncthreads();
    sorted[places[place] + rank] = key;
}
