#include "../support/part.isph"

#define WORDS 12

struct Arguments {
    int n;
    const uint32 *messages;
    uint32 *digests;
};

static const uniform uint32 H[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uniform uint32 K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static inline uint32 turn(uint32 x, uniform int by) { return (x >> by) | (x << (32 - by)); }

RUN {
    const uniform Arguments k = given;
    uniform Span span = share(k.n, 64, part, parts);
    foreach (me = span.first ... span.end) {
        uint32 w[64];
#pragma unroll
        for (uniform int i = 0; i < WORDS; i++) w[i] = k.messages[me * WORDS + i];
        w[WORDS] = 0x80000000, w[13] = w[14] = 0, w[15] = 32 * WORDS;
#pragma unroll
        for (uniform int i = 16; i < 64; i++) {
            uint32 s0 = turn(w[i - 15], 7) ^ turn(w[i - 15], 18) ^ (w[i - 15] >> 3);
            uint32 s1 = turn(w[i - 2], 17) ^ turn(w[i - 2], 19) ^ (w[i - 2] >> 10);
            w[i] = w[i - 16] + s0 + w[i - 7] + s1;
        }
        uint32 a = H[0], b = H[1], c = H[2], d = H[3], e = H[4], f = H[5], g = H[6], h = H[7];
#pragma unroll
        for (uniform int i = 0; i < 64; i++) {
            uint32 s1 = turn(e, 6) ^ turn(e, 11) ^ turn(e, 25), s0 = turn(a, 2) ^ turn(a, 13) ^ turn(a, 22);
            uint32 t = h + s1 + ((e & f) ^ (~e & g)) + K[i] + w[i], majority = (a & b) ^ (a & c) ^ (b & c);
            h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + s0 + majority;
        }
        uint32 state[8] = {a, b, c, d, e, f, g, h};
        for (uniform int i = 0; i < 8; i++) k.digests[me * 8 + i] = H[i] + state[i];
    }
}
