//! The commonly used part of AVX and AVX2. Most of it does to each half what the 128-bit intrinsic does.

use super::*;
use crate::arch::lanes::{Lane, cast, high, load, low, store, with};

// Floats.
#[each(T in [sqrt_ps, floor_ps, ceil_ps, movehdup_ps, moveldup_ps])]
pub fn _mm256_T(a: __m256) -> __m256 { cast([_mm_T(low(a)), _mm_T(high(a))]) }
#[each(T in [add_ps, sub_ps, mul_ps, div_ps, min_ps, max_ps, addsub_ps, hadd_ps, hsub_ps, and_ps, andnot_ps, or_ps,
    xor_ps, unpacklo_ps, unpackhi_ps])]
pub fn _mm256_T(a: __m256, b: __m256) -> __m256 { cast([_mm_T(low(a), low(b)), _mm_T(high(a), high(b))]) }
#[each(T in [fmadd_ps, fmsub_ps, fnmadd_ps, fnmsub_ps, blendv_ps])]
pub fn _mm256_T(a: __m256, b: __m256, c: __m256) -> __m256 {
    cast([_mm_T(low(a), low(b), low(c)), _mm_T(high(a), high(b), high(c))])
}
#[each(T in [round_ps, permute_ps])]
pub fn _mm256_T<const N: i32>(a: __m256) -> __m256 { cast([_mm_T::<N>(low(a)), _mm_T::<N>(high(a))]) }
#[each(T in [cmp_ps, shuffle_ps])]
pub fn _mm256_T<const N: i32>(a: __m256, b: __m256) -> __m256 { cast([_mm_T::<N>(low(a), low(b)), _mm_T::<N>(high(a), high(b))]) }
#[each(T in [sqrt_pd, floor_pd, ceil_pd, movedup_pd])]
pub fn _mm256_T(a: __m256d) -> __m256d { cast([_mm_T(low(a)), _mm_T(high(a))]) }
#[each(T in [add_pd, sub_pd, mul_pd, div_pd, min_pd, max_pd, addsub_pd, hadd_pd, hsub_pd, and_pd, andnot_pd, or_pd,
    xor_pd, unpacklo_pd, unpackhi_pd])]
pub fn _mm256_T(a: __m256d, b: __m256d) -> __m256d { cast([_mm_T(low(a), low(b)), _mm_T(high(a), high(b))]) }
#[each(T in [fmadd_pd, fmsub_pd, fnmadd_pd, fnmsub_pd, blendv_pd])]
pub fn _mm256_T(a: __m256d, b: __m256d, c: __m256d) -> __m256d {
    cast([_mm_T(low(a), low(b), low(c)), _mm_T(high(a), high(b), high(c))])
}
#[each(T in [round_pd])]
pub fn _mm256_T<const N: i32>(a: __m256d) -> __m256d { cast([_mm_T::<N>(low(a)), _mm_T::<N>(high(a))]) }
#[each(T in [cmp_pd])]
pub fn _mm256_T<const N: i32>(a: __m256d, b: __m256d) -> __m256d { cast([_mm_T::<N>(low(a), low(b)), _mm_T::<N>(high(a), high(b))]) }
#[each(T in [cvtps_epi32, cvttps_epi32])]
pub fn _mm256_T(a: __m256) -> __m256i { cast([_mm_T(low(a)), _mm_T(high(a))]) }
#[each(T in [cvtepi32_ps])]
pub fn _mm256_T(a: __m256i) -> __m256 { cast([_mm_T(low(a)), _mm_T(high(a))]) }
pub fn _mm256_cvtepi32_pd(a: Si) -> __m256d { cast(i32::each(a, |a| a as f64)) }
pub fn _mm256_cvtps_pd(a: Ps) -> __m256d { cast(f32::each(a, |a| a as f64)) }
pub fn _mm256_cvtpd_ps(a: __m256d) -> Ps { _mm_movelh_ps(_mm_cvtpd_ps(low(a)), _mm_cvtpd_ps(high(a))) }
pub fn _mm256_movemask_ps(a: __m256) -> i32 { _mm_movemask_ps(low(a)) | _mm_movemask_ps(high(a)) << 4 }
pub fn _mm256_movemask_pd(a: __m256d) -> i32 { _mm_movemask_pd(low(a)) | _mm_movemask_pd(high(a)) << 2 }
#[estimate] pub fn _mm256_rcp_ps(a: __m256) -> __m256;
#[estimate] pub fn _mm256_rsqrt_ps(a: __m256) -> __m256;

pub fn _mm_cmp_ps<const TEST: i32>(a: Ps, b: Ps) -> Ps { cast(f32::zip(a, b, |a, b| -(holds(TEST, a < b, a == b, a > b) as i32))) }
pub fn _mm_cmp_pd<const TEST: i32>(a: Pd, b: Pd) -> Pd { cast(f64::zip(a, b, |a, b| -(holds(TEST, a < b, a == b, a > b) as i64))) }

/// In a comparison's predicate, bits 0 and 1 choose a relation, bit 2 negates it, and bit 3 inverts its result for a NaN.
fn holds(test: i32, less: bool, equal: bool, greater: bool) -> bool {
    let unordered = !(less | equal | greater);
    [equal, less, less | equal, unordered][test as usize & 3] ^ (test & 4 != 0) ^ (unordered & (test & 8 != 0))
}

pub const _CMP_EQ_OQ: i32 = 0;
pub const _CMP_LT_OS: i32 = 1;
pub const _CMP_LE_OS: i32 = 2;
pub const _CMP_UNORD_Q: i32 = 3;
pub const _CMP_NEQ_UQ: i32 = 4;
pub const _CMP_NLT_US: i32 = 5;
pub const _CMP_NLE_US: i32 = 6;
pub const _CMP_ORD_Q: i32 = 7;
pub const _CMP_EQ_UQ: i32 = 8;
pub const _CMP_NGE_US: i32 = 9;
pub const _CMP_NGT_US: i32 = 10;
pub const _CMP_FALSE_OQ: i32 = 11;
pub const _CMP_NEQ_OQ: i32 = 12;
pub const _CMP_GE_OS: i32 = 13;
pub const _CMP_GT_OS: i32 = 14;
pub const _CMP_TRUE_UQ: i32 = 15;
pub const _CMP_EQ_OS: i32 = 16;
pub const _CMP_LT_OQ: i32 = 17;
pub const _CMP_LE_OQ: i32 = 18;
pub const _CMP_UNORD_S: i32 = 19;
pub const _CMP_NEQ_US: i32 = 20;
pub const _CMP_NLT_UQ: i32 = 21;
pub const _CMP_NLE_UQ: i32 = 22;
pub const _CMP_ORD_S: i32 = 23;
pub const _CMP_EQ_US: i32 = 24;
pub const _CMP_NGE_UQ: i32 = 25;
pub const _CMP_NGT_UQ: i32 = 26;
pub const _CMP_FALSE_OS: i32 = 27;
pub const _CMP_NEQ_OS: i32 = 28;
pub const _CMP_GE_OQ: i32 = 29;
pub const _CMP_GT_OQ: i32 = 30;
pub const _CMP_TRUE_US: i32 = 31;

// Integers.
#[each(T in [abs_epi8, abs_epi16, abs_epi32])]
pub fn _mm256_T(a: __m256i) -> __m256i { cast([_mm_T(low(a)), _mm_T(high(a))]) }
#[each(T in [add_epi8, add_epi16, add_epi32, add_epi64, sub_epi8, sub_epi16, sub_epi32, sub_epi64, cmpeq_epi8,
    cmpeq_epi16, cmpeq_epi32, cmpeq_epi64, cmpgt_epi8, cmpgt_epi16, cmpgt_epi32, cmpgt_epi64, unpacklo_epi8,
    unpacklo_epi16, unpacklo_epi32, unpacklo_epi64, unpackhi_epi8, unpackhi_epi16, unpackhi_epi32, unpackhi_epi64,
    adds_epi8, adds_epi16, adds_epu8, adds_epu16, subs_epi8, subs_epi16, subs_epu8, subs_epu16, min_epi8, min_epi16,
    min_epi32, min_epu8, min_epu16, min_epu32, max_epi8, max_epi16, max_epi32, max_epu8, max_epu16, max_epu32,
    mul_epi32, mul_epu32, mullo_epi16, mullo_epi32, mulhi_epi16, mulhi_epu16, mulhrs_epi16, madd_epi16, maddubs_epi16,
    sad_epu8, packs_epi16, packs_epi32, packus_epi16, packus_epi32, shuffle_epi8, avg_epu8, avg_epu16, sign_epi8,
    sign_epi16, sign_epi32, hadd_epi16, hadd_epi32, hadds_epi16, hsub_epi16, hsub_epi32, hsubs_epi16])]
pub fn _mm256_T(a: __m256i, b: __m256i) -> __m256i { cast([_mm_T(low(a), low(b)), _mm_T(high(a), high(b))]) }
#[each(T in [blendv_epi8])]
pub fn _mm256_T(a: __m256i, b: __m256i, c: __m256i) -> __m256i {
    cast([_mm_T(low(a), low(b), low(c)), _mm_T(high(a), high(b), high(c))])
}
#[each(T in [slli_epi16, slli_epi32, slli_epi64, srli_epi16, srli_epi32, srli_epi64, srai_epi16, srai_epi32,
    shuffle_epi32, shufflelo_epi16, shufflehi_epi16])]
pub fn _mm256_T<const N: i32>(a: __m256i) -> __m256i { cast([_mm_T::<N>(low(a)), _mm_T::<N>(high(a))]) }
#[each(T in [alignr_epi8, blend_epi16])]
pub fn _mm256_T<const N: i32>(a: __m256i, b: __m256i) -> __m256i { cast([_mm_T::<N>(low(a), low(b)), _mm_T::<N>(high(a), high(b))]) }
#[each(T in [sll_epi16, sll_epi32, sll_epi64, srl_epi16, srl_epi32, srl_epi64, sra_epi16, sra_epi32])]
pub fn _mm256_T(a: __m256i, by: Si) -> __m256i { cast([_mm_T(low(a), by), _mm_T(high(a), by)]) }
#[each(T in [and, andnot, or, xor])]
pub fn _mm256_T_si256(a: __m256i, b: __m256i) -> __m256i { cast([_mm_T_si128(low(a), low(b)), _mm_T_si128(high(a), high(b))]) }
#[each(T in [cvtepi8_epi16, cvtepu8_epi16, cvtepi16_epi32, cvtepu16_epi32, cvtepi32_epi64, cvtepu32_epi64])]
pub fn _mm256_T(a: Si) -> __m256i { cast([_mm_T(a), _mm_T(_mm_unpackhi_epi64(a, a))]) }
#[each(T in [sllv_epi32, sllv_epi64, srlv_epi32, srlv_epi64, srav_epi32])]
pub fn _mm256_T(a: __m256i, b: __m256i) -> __m256i { cast([_mm_T(low(a), low(b)), _mm_T(high(a), high(b))]) }
pub fn _mm_sllv_epi32(a: Si, by: Si) -> Si { cast(u32::zip(a, by, u32::unbounded_shl)) }
pub fn _mm_srlv_epi32(a: Si, by: Si) -> Si { cast(u32::zip(a, by, u32::unbounded_shr)) }
pub fn _mm_srav_epi32(a: Si, by: Si) -> Si { cast(i32::zip(a, by, |a, by| a.unbounded_shr(by as u32))) }
pub fn _mm_sllv_epi64(a: Si, by: Si) -> Si { cast(u64::zip(a, by, |a, by| if by < 64 { a << by } else { 0 })) }
pub fn _mm_srlv_epi64(a: Si, by: Si) -> Si { cast(u64::zip(a, by, |a, by| if by < 64 { a >> by } else { 0 })) }
#[each(T in [slli, srli])]
pub fn _mm256_T_si256<const BY: i32>(a: __m256i) -> __m256i { cast([_mm_T_si128::<BY>(low(a)), _mm_T_si128::<BY>(high(a))]) }
#[each(T in [testz, testc])]
pub fn _mm256_T_si256(a: __m256i, b: __m256i) -> i32 { _mm_T_si128(low(a), low(b)) & _mm_T_si128(high(a), high(b)) }
pub fn _mm256_testnzc_si256(a: __m256i, b: __m256i) -> i32 { 1 - (_mm256_testz_si256(a, b) | _mm256_testc_si256(a, b)) }
pub fn _mm256_movemask_epi8(a: __m256i) -> i32 { _mm_movemask_epi8(low(a)) | _mm_movemask_epi8(high(a)) << 16 }

// Moving lanes.
#[each((T, L, V) in [(set1_epi8, i8, __m256i), (set1_epi16, i16, __m256i), (set1_epi32, i32, __m256i), (set1_epi64x,
    i64, __m256i), (set1_ps, f32, __m256), (set1_pd, f64, __m256d)])]
pub fn _mm256_T(a: L) -> V { cast([_mm_T(a); 2]) }
#[each((T, V, H) in [(ps, __m256, Ps), (pd, __m256d, Pd), (si256, __m256i, Si)])]
pub fn _mm256_setzero_T() -> V { cast([0u64; 4]) }
#[each((T, V, H) in [(ps, __m256, Ps), (pd, __m256d, Pd), (si256, __m256i, Si)])]
pub fn _mm256_extractf128_T<const AT: i32>(a: V) -> H { a.0[AT as usize] }
#[each((T, V, H) in [(ps, __m256, Ps), (pd, __m256d, Pd), (si256, __m256i, Si)])]
pub fn _mm256_insertf128_T<const AT: i32>(a: V, half: H) -> V { V(with(a.0, AT, half)) }
#[each((T, V, H) in [(ps, __m256, Ps), (pd, __m256d, Pd), (si256, __m256i, Si)])]
pub fn _mm256_permute2f128_T<const MASK: i32>(a: V, b: V) -> V {
    let half = |bits: i32| blend(blend(a, b, bits, 1).0[bits as usize & 1], cast([0u64; 2]), bits, 3);
    V([half(MASK), half(MASK >> 4)])
}
#[each((T, V, W) in [(castps256_ps128, __m256, Ps), (castpd256_pd128, __m256d, Pd), (castsi256_si128, __m256i, Si)])]
pub fn _mm256_T(a: V) -> W { low(a) }
#[each((T, V, W) in [(castps_si256, __m256, __m256i), (castpd_si256, __m256d, __m256i), (castsi256_ps, __m256i, __m256),
    (castsi256_pd, __m256i, __m256d), (castps_pd, __m256, __m256d), (castpd_ps, __m256d, __m256)])]
pub fn _mm256_T(a: V) -> W { cast(a) }
pub use self::{_mm256_extractf128_si256 as _mm256_extracti128_si256, _mm256_insertf128_si256 as _mm256_inserti128_si256};
pub use self::_mm256_permute2f128_si256 as _mm256_permute2x128_si256;
#[each((T, L, V) in [(m128, Ps, __m256), (m128d, Pd, __m256d), (m128i, Si, __m256i)])]
pub fn _mm256_set_T(b: L, a: L) -> V { cast([a, b]) }
#[each((T, L, V) in [(m128, Ps, __m256), (m128d, Pd, __m256d), (m128i, Si, __m256i)])]
pub fn _mm256_setr_T(a: L, b: L) -> V { cast([a, b]) }
#[each((T, L, V) in [(pd, f64, __m256d), (epi64x, i64, __m256i)])]
pub fn _mm256_set_T(d: L, c: L, b: L, a: L) -> V { cast([a, b, c, d]) }
#[each((T, L, V) in [(pd, f64, __m256d), (epi64x, i64, __m256i)])]
pub fn _mm256_setr_T(a: L, b: L, c: L, d: L) -> V { cast([a, b, c, d]) }
#[each((T, L, V) in [(ps, f32, __m256), (epi32, i32, __m256i)])]
pub fn _mm256_set_T(h: L, g: L, f: L, e: L, d: L, c: L, b: L, a: L) -> V { cast([a, b, c, d, e, f, g, h]) }
#[each((T, L, V) in [(ps, f32, __m256), (epi32, i32, __m256i)])]
pub fn _mm256_setr_T(a: L, b: L, c: L, d: L, e: L, f: L, g: L, h: L) -> V { cast([a, b, c, d, e, f, g, h]) }
pub fn _mm256_set_epi16(a15: i16, a14: i16, a13: i16, a12: i16, a11: i16, a10: i16, a9: i16, a8: i16, a7: i16, a6: i16,
    a5: i16, a4: i16, a3: i16, a2: i16, a1: i16, a0: i16) -> __m256i {
    cast([a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15])
}
pub fn _mm256_setr_epi16(a0: i16, a1: i16, a2: i16, a3: i16, a4: i16, a5: i16, a6: i16, a7: i16, a8: i16, a9: i16,
    a10: i16, a11: i16, a12: i16, a13: i16, a14: i16, a15: i16) -> __m256i {
    cast([a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15])
}
pub fn _mm256_set_epi8(a31: i8, a30: i8, a29: i8, a28: i8, a27: i8, a26: i8, a25: i8, a24: i8, a23: i8, a22: i8,
    a21: i8, a20: i8, a19: i8, a18: i8, a17: i8, a16: i8, a15: i8, a14: i8, a13: i8, a12: i8, a11: i8, a10: i8, a9: i8,
    a8: i8, a7: i8, a6: i8, a5: i8, a4: i8, a3: i8, a2: i8, a1: i8, a0: i8) -> __m256i {
    cast([a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23,
    a24, a25, a26, a27, a28, a29, a30, a31])
}
pub fn _mm256_setr_epi8(a0: i8, a1: i8, a2: i8, a3: i8, a4: i8, a5: i8, a6: i8, a7: i8, a8: i8, a9: i8, a10: i8,
    a11: i8, a12: i8, a13: i8, a14: i8, a15: i8, a16: i8, a17: i8, a18: i8, a19: i8, a20: i8, a21: i8, a22: i8, a23: i8,
    a24: i8, a25: i8, a26: i8, a27: i8, a28: i8, a29: i8, a30: i8, a31: i8) -> __m256i {
    cast([a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, a22, a23,
    a24, a25, a26, a27, a28, a29, a30, a31])
}
#[each((T, V, L) in [(cvtss_f32, __m256, f32), (cvtsd_f64, __m256d, f64), (cvtsi256_si32, __m256i, i32)])]
pub fn _mm256_T(a: V) -> L { L::lanes(a.0[0])[0] }
#[each((T, L, R) in [(epi8, u8, i32), (epi16, u16, i32), (epi32, i32, i32), (epi64, i64, i64)])]
pub fn _mm256_extract_T<const AT: i32>(a: __m256i) -> R { cast::<_, [L; 32 / size_of::<L>()]>(a)[AT as usize] as R }
#[each((T, L) in [(epi8, i8), (epi16, i16), (epi32, i32), (epi64, i64)])]
pub fn _mm256_insert_T<const AT: i32>(a: __m256i, lane: L) -> __m256i { cast(with(cast::<_, [L; 32 / size_of::<L>()]>(a), AT, lane)) }
#[each((T, L, H, V) in [(broadcastss_ps, f32, Ps, __m256), (broadcastsd_pd, f64, Pd, __m256d), (broadcastb_epi8, i8, Si, __m256i),
    (broadcastw_epi16, i16, Si, __m256i), (broadcastd_epi32, i32, Si, __m256i), (broadcastq_epi64, i64, Si, __m256i)])]
pub fn _mm256_T(a: H) -> V { cast([L::from_fn(|_| L::lanes(a)[0]); 2]) }
pub fn _mm256_broadcastsi128_si256(a: Si) -> __m256i { __m256i([a, a]) }
#[each((T, V) in [(ps, __m256), (epi32, __m256i)])]
pub fn _mm256_blend_T<const MASK: i32>(a: V, b: V) -> V {
    let half = |at: usize| u32::from_fn(|lane| blend(u32::lanes(a.0[at])[lane], u32::lanes(b.0[at])[lane], MASK, 4 * at + lane));
    cast([half(0), half(1)])
}
pub fn _mm256_blend_pd<const MASK: i32>(a: __m256d, b: __m256d) -> __m256d {
    let half = |at: usize| f64::from_fn(|lane| blend(a.0[at].0[lane], b.0[at].0[lane], MASK, 2 * at + lane));
    cast([half(0), half(1)])
}
pub fn _mm_blend_epi32<const MASK: i32>(a: Si, b: Si) -> Si { cast(_mm_blend_ps::<MASK>(cast(a), cast(b))) }
pub fn _mm256_shuffle_pd<const MASK: i32>(a: __m256d, b: __m256d) -> __m256d {
    let lane = |from: Pd, at: usize| blend(from.0[0], from.0[1], MASK, at);
    cast([lane(a.0[0], 0), lane(b.0[0], 1), lane(a.0[1], 2), lane(b.0[1], 3)])
}
pub fn _mm256_permute_pd<const MASK: i32>(a: __m256d) -> __m256d { _mm256_shuffle_pd::<MASK>(a, a) }
pub fn _mm_permute_ps<const MASK: i32>(a: Ps) -> Ps { _mm_shuffle_ps::<MASK>(a, a) }
pub fn _mm_permute_pd<const MASK: i32>(a: Pd) -> Pd { _mm_shuffle_pd::<MASK>(a, a) }
pub fn _mm256_permute4x64_pd<const MASK: i32>(a: __m256d) -> __m256d { cast(shuffled::<u64>(cast(a), MASK)) }
pub fn _mm256_permutevar8x32_ps(a: __m256, at: __m256i) -> __m256 { cast(_mm256_permutevar8x32_epi32(cast(a), at)) }
pub fn _mm256_permute4x64_epi64<const MASK: i32>(a: __m256i) -> __m256i { cast(shuffled::<u64>(cast(a), MASK)) }
pub fn _mm256_permutevar8x32_epi32(a: __m256i, at: __m256i) -> __m256i {
    let a: [u32; 8] = cast(a);
    cast(at.0.map(|at| u32::each(at, |at| a[at as usize & 7])))
}
pub fn _mm_permutevar_ps(a: Ps, at: Si) -> Ps { cast(u32::each(at, |at| a.0[at as usize & 3])) }
pub fn _mm256_zeroupper() {}

// Memory.
pub fn _mm_broadcast_ss(from: &f32) -> Ps { _mm_set1_ps(*from) }
pub fn _mm256_broadcast_ss(from: &f32) -> __m256 { _mm256_set1_ps(*from) }
pub fn _mm256_broadcast_sd(from: &f64) -> __m256d { _mm256_set1_pd(*from) }
pub fn _mm256_broadcast_ps(from: &Ps) -> __m256 { __m256([*from; 2]) }
pub fn _mm256_broadcast_pd(from: &Pd) -> __m256d { __m256d([*from; 2]) }
#[each((T, V, P) in [(ps, __m256, f32), (pd, __m256d, f64), (si256, __m256i, __m256i)])]
pub unsafe fn _mm256_load_T(from: *const P) -> V { *(from as *const V) }
#[each((T, V, P) in [(ps, __m256, f32), (pd, __m256d, f64), (si256, __m256i, __m256i)])]
pub unsafe fn _mm256_loadu_T(from: *const P) -> V { load(from) }
#[each((T, V, P) in [(ps, __m256, f32), (pd, __m256d, f64), (si256, __m256i, __m256i)])]
pub unsafe fn _mm256_store_T(to: *mut P, a: V) { *(to as *mut V) = a }
#[each((T, V, P) in [(ps, __m256, f32), (pd, __m256d, f64), (si256, __m256i, __m256i)])]
pub unsafe fn _mm256_storeu_T(to: *mut P, a: V) { store(to, a) }
