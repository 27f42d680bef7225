static inline float strength(float squared) {
    float inverse = 1.0f / squared, sixth = inverse * inverse * inverse;
    return 24.0f * inverse * sixth * (2.0f * sixth - 1.0f);
}

kernel void lennard_jones(int n, float side, float cutoff, global const float4* restrict atoms,
                          global const int* restrict counts, global const int* restrict neighbours,
                          global float* restrict forces) {
    size_t me = get_global_id(0);
    float per_side = 1.0f / side, shift = strength(cutoff * cutoff);
    float4 here = atoms[me], sum = 0.0f;
    for (int k = 0, count = counts[me]; k < count; k++) {
        float4 d = here - atoms[neighbours[k * n + me]];
        d -= side * round(d * per_side);
        float squared = d.x * d.x + d.y * d.y + d.z * d.z;
        if (squared < cutoff * cutoff) sum += (strength(squared) - shift) * d;
    }
    vstore3(sum.xyz, me, forces);
}
