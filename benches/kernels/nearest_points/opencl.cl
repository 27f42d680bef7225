enum { K = 8 };

kernel void nearest_points(int n, int count, global const float* restrict points, global const float* restrict queries,
                           global uint* restrict nearest) {
    size_t me = get_global_id(0);
    float x = queries[3 * me], y = queries[3 * me + 1], z = queries[3 * me + 2], distances[K];
    uint best[K] = {0};
    for (int i = 0; i < K; i++) distances[i] = INFINITY;
    for (int number = 0; number < count; number++) {
        float dx = points[3 * number] - x, dy = points[3 * number + 1] - y, dz = points[3 * number + 2] - z;
        float squared = dx * dx + dy * dy + dz * dz;
        if (squared < distances[K - 1]) {
            distances[K - 1] = squared, best[K - 1] = number;
#pragma unroll
            for (int i = K - 1; i > 0; i--) {
                if (distances[i] < distances[i - 1]) {
                    float distance = distances[i];
                    uint which = best[i];
                    distances[i] = distances[i - 1], best[i] = best[i - 1];
                    distances[i - 1] = distance, best[i - 1] = which;
                }
            }
        }
    }
    for (int i = 0; i < K; i++) nearest[me * K + i] = best[i];
}
