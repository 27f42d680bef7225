// H100 size: 80^3 = 512,000 atoms with about 36 neighbours each, n = 18 million pairs; 2000 blocks of 256.
// Moves 4 n + 32 atoms = 90 MB; about 35 n = 640 Mflop.
static __device__ __forceinline__ float strength(float squared) {
    float inverse = 1.0f / squared, sixth = inverse * inverse * inverse;
    return 24.0f * inverse * sixth * (2.0f * sixth - 1.0f);
}

extern "C" __global__ void lennard_jones(int n, float side, float cutoff, const float4* __restrict__ atoms,
                                         const int* __restrict__ counts, const int* __restrict__ neighbours,
                                         float3* __restrict__ forces) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= n) return;
    float4 here = atoms[me];
    float per_side = 1.0f / side, shift = strength(cutoff * cutoff);
    auto nearest = [&](float apart) { return apart - side * roundf(apart * per_side); };
    float3 sum = {0.0f, 0.0f, 0.0f};
    for (int k = 0, count = counts[me]; k < count; k++) {
        float4 other = atoms[neighbours[k * n + me]];
        float dx = nearest(here.x - other.x), dy = nearest(here.y - other.y), dz = nearest(here.z - other.z);
        float squared = dx * dx + dy * dy + dz * dz;
        if (squared < cutoff * cutoff) {
            float scale = strength(squared) - shift;
            sum.x += scale * dx;
            sum.y += scale * dy;
            sum.z += scale * dz;
        }
    }
    forces[me] = sum;
}
