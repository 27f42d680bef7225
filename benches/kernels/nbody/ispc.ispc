#include "../support/part.isph"

struct Body {
    float x, y, z, mass;
};
struct Vec3 {
    float x, y, z;
};
struct Arguments {
    int n;
    float softening;
    const Body *bodies;
    Vec3 *acceleration;
};

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (i = span.first ... span.end) {
        Body here = k.bodies[i];
        Vec3 sum = {0.0f, 0.0f, 0.0f};
        for (uniform int j = 0; j < k.n; j++) {
            const uniform Body body = k.bodies[j];
            float dx = body.x - here.x, dy = body.y - here.y, dz = body.z - here.z;
            float squared = dx * dx + dy * dy + dz * dz + k.softening;
            float pull = body.mass / (squared * sqrt(squared));
            sum.x += dx * pull;
            sum.y += dy * pull;
            sum.z += dz * pull;
        }
        k.acceleration[i] = sum;
    }
}
