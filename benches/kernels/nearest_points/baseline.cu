// H100 size: 2^18 queries among 2048 points, n = 2^29 pairs; 1024 blocks of 256.
// Moves 12 MB; 8 n = 4.3 Gflop.
constexpr int K = 8;

struct alignas(16) Nearest {
    unsigned at[K];
};

extern "C" __global__ void nearest_points(int n, int count, const float3* __restrict__ points,
                                          const float3* __restrict__ queries, Nearest* __restrict__ nearest) {
    int me = blockIdx.x * blockDim.x + threadIdx.x;
    if (me >= n) return;
    float3 query = queries[me];
    float distances[K];
    Nearest best = {};
#pragma unroll
    for (int i = 0; i < K; i++) distances[i] = INFINITY;
    for (int number = 0; number < count; number++) {
        float3 point = points[number];
        float dx = point.x - query.x, dy = point.y - query.y, dz = point.z - query.z;
        float squared = dx * dx + dy * dy + dz * dz;
        if (squared < distances[K - 1]) {
            distances[K - 1] = squared;
            best.at[K - 1] = number;
#pragma unroll
            for (int i = K - 1; i > 0; i--) {
                if (distances[i] < distances[i - 1]) {
                    float distance = distances[i];
                    unsigned which = best.at[i];
                    distances[i] = distances[i - 1], best.at[i] = best.at[i - 1];
                    distances[i - 1] = distance, best.at[i - 1] = which;
                }
            }
        }
    }
    nearest[me] = best;
}
