#include "../support/part.isph"

#define K 8

struct Vec3 {
    float x, y, z;
};
struct Arguments {
    int n, count;
    const Vec3 *points, *queries;
    int *nearest;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (me = span.first ... span.end) {
        Vec3 query = k.queries[me];
        float distances[K];
        int best[K];
        for (uniform int i = 0; i < K; i++) distances[i] = floatbits(0x7f800000), best[i] = 0;
        for (uniform int number = 0; number < k.count; number++) {
            const uniform Vec3 point = k.points[number];
            float dx = point.x - query.x, dy = point.y - query.y, dz = point.z - query.z;
            float squared = dx * dx + dy * dy + dz * dz;
            cif (squared < distances[K - 1]) {
                distances[K - 1] = squared, best[K - 1] = number;
#pragma unroll
                for (uniform int i = K - 1; i > 0; i--) {
                    if (distances[i] < distances[i - 1]) {
                        float distance = distances[i];
                        int which = best[i];
                        distances[i] = distances[i - 1], best[i] = best[i - 1];
                        distances[i - 1] = distance, best[i - 1] = which;
                    }
                }
            }
        }
        for (uniform int i = 0; i < K; i++) k.nearest[me * K + i] = best[i];
    }
}
