enum { LEVELS = 63 };
constant float GRAVITY = 9.81f, CV = 717.5f, R = 287.0f;

kernel void fused_broadcast(int n, float dz, global const float* restrict rho, global const float* restrict rho_e,
                            global const float* restrict u, global const float* restrict v,
                            global float* restrict pressure) {
    size_t i = get_global_id(0);
    float height = ((float)((int)i % LEVELS) + 0.5f) * dz;
    float kinetic = 0.5f * (u[i] * u[i] + v[i] * v[i]);
    float internal = rho_e[i] / rho[i] - kinetic - GRAVITY * height;
    pressure[i] = rho[i] * (R / CV) * internal;
}
