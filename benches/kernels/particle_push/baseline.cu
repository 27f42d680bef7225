// H100 size: n = 2^24 particles in a grid of 256 x 128; 65536 blocks of 256.
// Moves 32 n = 537 MB; 28 n = 470 Mflop.
static __device__ __forceinline__ float2 mix(float2 from, float2 to, float t) {
    return make_float2(from.x + t * (to.x - from.x), from.y + t * (to.y - from.y));
}

// A particle holds its position in x and y, and its velocity in z and w.
extern "C" __global__ void particle_push(int n, int width, int height, float dt, const float2* __restrict__ field,
                                         float4* __restrict__ particles) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= n) return;
    float4 p = particles[me];
    int i = min(int(p.x), width - 2), j = min(int(p.y), height - 2), at = j * width + i;
    float2 low = mix(field[at], field[at + 1], p.x - i), high = mix(field[at + width], field[at + width + 1], p.x - i);
    float2 force = mix(low, high, p.y - j);
    p.z += dt * force.x;
    p.w += dt * force.y;
    p.x = fminf(fmaxf(p.x + dt * p.z, 0.0f), width - 1);
    p.y = fminf(fmaxf(p.y + dt * p.w, 0.0f), height - 1);
    particles[me] = p;
}
