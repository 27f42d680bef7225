// H100 size: 8192 x 4096 pixels, n = 2^25; 256 x 512 blocks of 32 x 8.
// Moves 8 n = 268 MB; 50 n = 1.7 Gflop.
constexpr int RADIUS = 2, SIDE = 2 * RADIUS + 1;

struct Weights {
    float at[SIDE][SIDE];
};

extern "C" __global__ void convolution_2d(int width, int height, Weights weights, const float* __restrict__ image,
                                          float* __restrict__ out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
#pragma unroll
    for (int j = 0; j < SIDE; j++) {
        int from_y = min(max(y + j - RADIUS, 0), height - 1);
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
            int from_x = min(max(x + i - RADIUS, 0), width - 1);
            sum += weights.at[j][i] * image[from_y * width + from_x];
        }
    }
    out[y * width + x] = sum;
}
