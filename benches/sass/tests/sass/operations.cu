// Each kernel applies many operations to the words `a`, `b` and `c`, and stores a row for each.
#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out)
#define OPERANDS                                                               \
    unsigned id = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x; \
    unsigned a = in[3 * id], b = in[3 * id + 1], c = in[3 * id + 2];           \
    auto put = [&](unsigned value) { out[id] = value, out += n; }

KERNEL(integers) {
    OPERANDS;
    int i = a, j = b;
    put(a + b - c), put(a * b + c), put(-a), put((a << 5) + b), put((a >> 7) + b), put((i >> 7) + j);
    put(__umulhi(a, b)), put(__mulhi(i, j)), put(a / (b | 1)), put(i % (j >> 1 | 2)), put(i / 63);
    put(min(i, j)), put(max(a, b)), put(__viaddmin_u32(a, b, c)), put(abs(i));
    put(__vimax3_u32(a, b, c)), put(__vimin3_s32(i, j, c));
    put(a & b | ~c), put(a ^ b & c), put(__popc(a)), put(__clz(a)), put(__brev(a));
    put(a << (b & 31)), put(i >> (b & 31)), put(__funnelshift_l(a, b, c)), put(__funnelshift_rc(a, b, c));
    put(__byte_perm(a, b, c)), put((signed char)a);
    unsigned field, signed_field;
    asm("bfe.u32 %0, %2, 8, 4; bfe.s32 %1, %2, 3, 7;" : "=r"(field), "=r"(signed_field) : "r"(a));
    put(field), put(signed_field);
    put(i < j ? a : c), put(a >= b && b != c), put((a > c) != (i <= j));
    put(((const unsigned char*)in)[id]), put(((const unsigned short*)in)[id]);
}

KERNEL(wide_integers) {
    OPERANDS;
    auto both = [&](unsigned long long value) { put(value), put(value >> 32); };
    unsigned long long x = (unsigned long long)a << 32 | b, y = (unsigned long long)c << 32 | a;
    unsigned long long z = (unsigned long long)b << 32 | c;
    both(x + y), both(x - z), both(x + z + (y ^ 5)), both(-y), both(x * y), both(__umul64hi(x, z));
    both((x << 3) + y), both(8ll * (int)c + z), both(1ll * (int)a * (int)b + y);
    both(x << (c & 63)), both(x >> (c & 63)), both((long long)x >> (c & 63));
    put(x < y), put((long long)x >= (long long)z), put(y == z);
}

KERNEL(floats) {
    OPERANDS;
    float x = __uint_as_float(a), y = __uint_as_float(b), z = __uint_as_float(c);
    // The bits of a NaN are not specified.
    auto real = [&](float value) { put(isnan(value) ? 1 : __float_as_uint(value)); };
    real(x - y), real(-fabsf(x) * y), real(fmaf(x, -y, z)), real(__saturatef(x + z)), real(copysignf(x, y));
    real(__fmaf_rd(x, y, z)), real(__fmaf_ru(x, y, z)), real(__fmaf_rz(x, y, z));
    real(__fadd_rd(x, y)), real(__fmul_rd(x, y)), real(__fmul_ru(x, z));
    real(fminf(x, y)), real(fmaxf(x, z)), real(x < y ? z : 2.5f);
    real(x / y), real(1.0f / x), real(sqrtf(x)), real(logf(x));
    real(floorf(x)), real(ceilf(x)), real(truncf(x)), real(rintf(x));
    real(a), real((int)a), real(__uint2float_ru(a)), real(__int2float_rz(a));
    put(__float2int_rn(fmaxf(x, -INFINITY))), put(__float2uint_rz(fmaxf(x, -INFINITY)));
    put(x <= y), put(!(x > y)), put(x != y && y == z), put(isnan(x) || isnan(y));
}

KERNEL(doubles) {
    OPERANDS;
    double x = __hiloint2double(a, b), y = __hiloint2double(b, c), z = __uint_as_float(c);
    auto real = [&](double value) { put(isnan(value) ? 1 : __double2loint(value)), put(isnan(value) ? 1 : __double2hiint(value)); };
    real(x - y), real(-fabs(x) * z), real(fma(x, -y, z)), real(fma(z, 0.5, -3.0)), real(x * 0.1);
    real(__fma_rd(x, y, z)), real(__dadd_ru(x, z)), real(__dmul_rz(x, y));
    real(fmin(x, y)), real(fmax(x, z)), real(x / y), real(z / x), real(1.0 / x), real(sqrt(x)), real(sqrt(z));
    real(floor(x)), real(rint(z));
    put(x <= y), put(!(x > z)), put(x != y && y == z), put(isnan(x) || isnan(y));
}

KERNEL(conversions) {
    OPERANDS;
    auto both = [&](unsigned long long value) { put(value), put(value >> 32); };
    auto real = [&](float value) { put(__float_as_uint(value)); };
    long long wide = (unsigned long long)a << 32 | b;
    float x = fmaxf(__uint_as_float(a), -INFINITY);
    double y = fmax(__longlong_as_double(wide), -double(INFINITY));
    real(wide), real(__ull2float_ru(wide)), real((signed char)a), real((unsigned short)b), real(y), real(__double2float_rd(y));
    both(__double_as_longlong(wide)), both(__double_as_longlong(a)), both(__double_as_longlong(x));
    both(__float2ull_rz(x)), both(__float2ll_rd(x)), both(__double2ll_rn(y)), both(__double2ull_ru(x));
    put(__double2int_rz(x * 1.5)), put(__double2uint_rn(y));
}

__constant__ unsigned in_bank[4] = {2, 3, 5, 7};
__device__ const unsigned char in_global[5] = {11, 13, 17, 0, 0};
__device__ const unsigned long long also_in_global[2] = {19, 23ull << 32};

KERNEL(tables_and_stack) {
    OPERANDS;
    put(in_bank[a % 4]), put(in_bank[2] + b), put(in_global[b % 5]), put(also_in_global[c % 2] >> 8);
    unsigned own[24];
#pragma unroll 1
    for (int i = 0; i < 24; i++) own[i] = id + i * a;
    own[b % 24] = c;
    put(own[a % 24]), put(own[c % 24]);
}

// These end in an approximate instruction, so they may be either float beside the exact result.
KERNEL(approximations) {
    OPERANDS;
    float x = __uint_as_float(a);
    put(__float_as_uint(expf(fmaxf(x, -INFINITY)))), put(__float_as_uint(__log2f(fmaxf(x, 0.1f))));
}

KERNEL(cooperation) {
    OPERANDS;
    put(__shfl_sync(~0u, a, b)), put(__shfl_xor_sync(~0u, a, 5)), put(__shfl_sync(~0u, a, 3, 8));
    put(__shfl_up_sync(~0u, a, 3, 16)), put(__shfl_down_sync(~0u, a, 6, 8));
    put(__ballot_sync(~0u, a < b)), put(__any_sync(~0u, b == 1)), put(__all_sync(~0u, c != 0));
    unsigned lane, lower;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(lane), "=r"(lower));
    put(lane), put(lower);

    __shared__ unsigned totals[32];
    if (threadIdx.x < 32) totals[threadIdx.x] = 77;
    __syncthreads();
    atomicAdd(&totals[a % 4], b), atomicAdd(&totals[4 + b % 4], 1);
    atomicMax(&totals[8 + a % 4], c >> 3), atomicMin(&totals[12 + a % 4], c | 8);
    atomicXor(&totals[16 + c % 8], a), atomicOr(&totals[24 + c % 8], a & b & 0xf0f);
    // ptxas has one lane add for its whole warp.
    if (a > c) atomicAdd(&totals[0], 3);
    __syncthreads();
    put(totals[threadIdx.x % 32]);

    // Each thread has a word of its own, so the order does not matter.
    unsigned* own = out + id;
    put(a), put(atomicCAS(own, b, c)), put(atomicExch(own, __float_as_uint(c >> 8)));
    atomicAdd((float*)own, 0.375f);
}
