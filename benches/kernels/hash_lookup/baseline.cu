// H100 size: n = 2^24 keys, half of them present, in a half-full table of 2^22 entries; 65536 blocks of 256.
// Moves at least 8 n = 134 MB; no flops, about 2 n probes.
constexpr unsigned NONE = 0xffffffffu;

static __device__ __forceinline__ unsigned hash(unsigned key) {
    unsigned mixed = (key ^ (key >> 16)) * 0x9e3779b1u;
    return mixed ^ (mixed >> 15);
}

extern "C" __global__ void hash_lookup(int n, int capacity, const uint2* __restrict__ table,
                                       const unsigned* __restrict__ keys, unsigned* __restrict__ answers) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned wanted = keys[i], mask = capacity - 1, answer = NONE;
    for (unsigned place = hash(wanted) & mask;; place = (place + 1) & mask) {
        uint2 entry = table[place];
        if (entry.x == wanted) {
            answer = entry.y;
            break;
        }
        if (entry.x == NONE) break;
    }
    answers[i] = answer;
}
