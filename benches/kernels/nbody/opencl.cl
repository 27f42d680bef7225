typedef struct {
    float x, y, z, mass;
} Body;

kernel void nbody(int n, float softening, global const Body* restrict bodies, global float* restrict acceleration) {
    size_t i = get_global_id(0);
    Body here = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
        float dx = bodies[j].x - here.x, dy = bodies[j].y - here.y, dz = bodies[j].z - here.z;
        float squared = dx * dx + dy * dy + dz * dz + softening;
        float pull = bodies[j].mass / (squared * sqrt(squared));
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    vstore3((float3)(ax, ay, az), i, acceleration);
}
