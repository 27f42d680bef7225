enum { RADIUS = 2, SIDE = 2 * RADIUS + 1 };

typedef struct {
    float at[SIDE][SIDE];
} Weights;

kernel void convolution_2d(int width, int height, Weights weights, global const float* restrict image,
                           global float* restrict out) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0.0f;
#pragma unroll
    for (int j = 0; j < SIDE; j++) {
        int row = clamp(y + j - RADIUS, 0, height - 1) * width;
#pragma unroll
        for (int i = 0; i < SIDE; i++) sum += weights.at[j][i] * image[row + clamp(x + i - RADIUS, 0, width - 1)];
    }
    out[y * width + x] = sum;
}
