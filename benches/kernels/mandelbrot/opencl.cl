typedef struct {
    float re, im;
} Complex;

kernel void mandelbrot(int width, int height, Complex corner, float step, uint limit, global uint* restrict times) {
    int x = get_global_id(0), y = get_global_id(1);
    Complex c = {corner.re + x * step, corner.im + y * step}, z = c;
    uint time = 0;
    for (; time < limit; time++) {
        if (z.re * z.re + z.im * z.im > 4.0f) break;
        z = (Complex){z.re * z.re - z.im * z.im + c.re, 2.0f * z.re * z.im + c.im};
    }
    times[y * width + x] = time;
}
