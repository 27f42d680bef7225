// One function, built by nvcc for the simulator and by the host's compiler as the oracle.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __CUDACC__
#define DEVICE __device__
#define CONSTANT __constant__
#else
#define DEVICE
#define CONSTANT const
#endif
#define CALLED DEVICE __attribute__((noinline))

typedef unsigned __int128 u128;
constexpr int THREADS = 96, RESULTS = 48;

struct Mixed {
    int8_t small;
    uint16_t list[5];
    double real;
};
struct __attribute__((packed)) Packed {
    char tag;
    const int* pointer;
};

DEVICE int table[6] = {3, -1, 4, -1, 5};
DEVICE const int* into_table = &table[2];
DEVICE Packed packed = {7, table};
CONSTANT char text[] = "constant";

CALLED Mixed churn(Mixed value, int depth) {
    if (depth == 0) return value;
    value.list[depth % 5] += value.small;
    value.real *= 1.5;
    Mixed inner = churn(value, depth - 1);
    inner.small ^= value.list[(depth + 1) % 5];
    return inner;
}

CALLED uint32_t fibonacci(uint32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
CALLED uint32_t triple(uint32_t n) { return 3 * n; }
CALLED void bump(uint32_t* through, int by) { *through += by; }
DEVICE uint32_t (*functions[2])(uint32_t) = {fibonacci, triple};

template <class T> DEVICE uint64_t bits(T value) {
    uint64_t word = 0;
    memcpy(&word, &value, sizeof value);
    return word;
}

DEVICE uint64_t pick(uint64_t a, uint64_t b) {
    switch (a % 9) {
        case 0: return b + 1;
        case 1: return b * b;
        case 2: return b >> 7;
        case 3: b ^= a;  // falls through
        case 4: return b % 1000003;
        case 5: return fibonacci(b % 5);
        case 7: return ~b;
        default: return 0;
    }
}

DEVICE void work(int thread, uint64_t* out) {
    uint64_t a = (thread + 1) * 0x9e3779b97f4a7c15ull, b = (a ^ a >> 31) * 0xd6e8feb86659fd93ull >> thread % 61 | 2;
    int32_t i = a >> 17, j = (int32_t)b | 2;
    float x = i / 1e5f, y = (uint32_t)j / 7.0f;
    double u = (int64_t)a / 1e9, v = b / 3.0;
    u128 wide = (u128)a << 64 | b, product = wide * (wide >> 37), quotient = wide / b;

    *out++ = a / b; *out++ = a % b; *out++ = (int64_t)a / (int64_t)(b >> 1); *out++ = i / j; *out++ = i % j;
    *out++ = i / 7; *out++ = (int64_t)a % 10; *out++ = (int64_t)i * j; *out++ = (int8_t)i * (uint16_t)j;
    *out++ = (int16_t)i >> (j & 15); *out++ = (int64_t)a >> (b & 63); *out++ = a << (b & 63) | a >> (-b & 63);
    *out++ = (uint32_t)i << (j & 31) | (uint32_t)i >> (-j & 31); *out++ = i >> 5 & 0x7ff; *out++ = i < j ? i : j;
    *out++ = product; *out++ = product >> 64; *out++ = quotient; *out++ = (wide + product) >> 64;
    *out++ = (wide - product) >> 64; *out++ = (__int128)wide >> (b & 127);
    *out++ = bits(x * y + x); *out++ = bits(x / y); *out++ = bits(sqrtf(y)); *out++ = bits(fmaf(x, y, x));
    *out++ = bits(fmodf(y, x)); *out++ = bits(floorf(x)); *out++ = bits(roundf(x)); *out++ = bits(copysignf(y, x));
    *out++ = bits(u / v); *out++ = bits(sqrt(v)); *out++ = bits(fma(u, v, u)); *out++ = bits(fmod(v, u));
    *out++ = bits(ceil(u)); *out++ = bits((float)u); *out++ = bits((float)a); *out++ = (int)x; *out++ = (int64_t)u;
    *out++ = bits(fminf(x, y)); *out++ = bits(ldexp(u, j % 1100));

    Mixed mixed = churn({(int8_t)i, {1, 2, 3, 4, (uint16_t)j}, u}, thread % 7);
    *out++ = mixed.small + mixed.list[thread % 5]; *out++ = bits(mixed.real);
    *out++ = functions[thread & 1](thread % 11); *out++ = pick(a, b);
    uint32_t local[4] = {1, 2, 3, 4};
    bump(&local[b >> 2 & 3], i);
    *out++ = local[a >> 9 & 3]; *out++ = into_table[thread % 4]; *out++ = packed.pointer[thread % 6] * packed.tag;
    *out++ = text[thread % 9];
    if (thread == 5)
        printf("%d|%5u|%-6x|%+lld|%08.3f|%e|%g|%g|%c|%.3s|%#X|100%%\n", i, 42u, 255u, (long long)a, -1.5, u, 1e-5, 250.0, 'k', "text", j);
}

#ifdef __CUDACC__
extern "C" __global__ void k(uint64_t* out) { work(threadIdx.x, out + threadIdx.x * RESULTS); }
#else
int main() {
    static uint64_t out[THREADS * RESULTS];
    for (int thread = 0; thread < THREADS; thread++) work(thread, out + thread * RESULTS);
    for (uint64_t value : out) printf("%llu\n", (unsigned long long)value);
}
#endif
