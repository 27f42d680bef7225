static inline float2 lerp(float2 from, float2 to, float t) { return from + t * (to - from); }

// A particle holds its position in `xy`, and its velocity in `zw`.
kernel void particle_push(int n, int width, int height, float dt, global const float2* restrict field,
                          global float4* restrict particles) {
    float4 p = particles[get_global_id(0)];
    int i = min((int)p.x, width - 2), j = min((int)p.y, height - 2), at = j * width + i;
    float2 low = lerp(field[at], field[at + 1], p.x - i), high = lerp(field[at + width], field[at + width + 1], p.x - i);
    p.zw += dt * lerp(low, high, p.y - j);
    p.xy = clamp(p.xy + dt * p.zw, (float2)(0.0f), (float2)(width - 1, height - 1));
    particles[get_global_id(0)] = p;
}
