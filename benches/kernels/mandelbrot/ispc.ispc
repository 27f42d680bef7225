#include "../support/part.isph"

struct Arguments {
    int width, height;
    float corner_re, corner_im, step;
    int limit;
    int *times;
};

static inline int escape_time(float c_re, float c_im, uniform int limit) {
    float re = c_re, im = c_im;
    int time;
    for (time = 0; time < limit; time++) {
        if (re * re + im * im > 4.0f) break;
        float next_re = re * re - im * im + c_re, next_im = 2.0f * re * im + c_im;
        unmasked {
            re = next_re;
            im = next_im;
        }
    }
    return time;
}

RUN {
    const uniform Arguments k = given;
    for (uniform int y = part; y < k.height; y += parts) {
        foreach (x = 0 ... k.width) {
            k.times[y * k.width + x] = escape_time(k.corner_re + x * k.step, k.corner_im + y * k.step, k.limit);
        }
    }
}
