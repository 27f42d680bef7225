// H100 size: 32768 signals of 512 points, n = 2^24; 32768 blocks of 256.
// Moves 16 n = 268 MB; 45 n = 755 Mflop.
constexpr int STAGES = 9, POINTS = 1 << STAGES, BLOCK = POINTS / 2;

extern "C" __global__ void __launch_bounds__(BLOCK)
fft_shared(const float2* __restrict__ twiddles, const float2* __restrict__ signals, float2* __restrict__ spectra) {
    __shared__ float2 points[POINTS];
    int me = threadIdx.x, first = blockIdx.x * POINTS;
    points[__brev(me) >> (32 - STAGES)] = signals[first + me];
    points[__brev(me + BLOCK) >> (32 - STAGES)] = signals[first + me + BLOCK];
    __syncthreads();

#pragma unroll
    for (int stage = 0; stage < STAGES; stage++) {
        int half = 1 << stage, k = me & (half - 1), low = 2 * (me - k) + k;
        float2 a = points[low], p = points[low + half], w = twiddles[k * (BLOCK / half)];
        float2 b = make_float2(p.x * w.x - p.y * w.y, p.x * w.y + p.y * w.x);
        points[low] = make_float2(a.x + b.x, a.y + b.y);
        points[low + half] = make_float2(a.x - b.x, a.y - b.y);
        __syncthreads();
    }

    spectra[first + me] = points[me];
    spectra[first + me + BLOCK] = points[me + BLOCK];
}
