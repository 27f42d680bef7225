//! The intrinsics on `f64` lanes.

use super::{Pd, Ps, Si, __m128, __m128d, __m128i, blend, round};
use crate::arch::lanes::{Lane, cast, load, store};
use crate::intrinsics::{ceil, floor, mul_add, sqrt};

/// `a` with its first lane replaced.
fn first(a: Pd, lane: f64) -> Pd { __m128d([lane, a.0[1]]) }
fn compare(a: Pd, b: Pd, holds: impl Fn(f64, f64) -> bool) -> Pd { cast(f64::zip(a, b, |a, b| -(holds(a, b) as i64))) }
/// As on x86, a NaN or a value that is out of range converts to the minimum integer.
fn to_i32(x: f64) -> i32 { if x < 2147483648.0 { x as i32 } else { i32::MIN } }
fn to_i64(x: f64) -> i64 { if x < 9223372036854775808.0 { x as i64 } else { i64::MIN } }

// Arithmetic.
pub fn _mm_add_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] + b.0[0], a.0[1] + b.0[1]]) }
pub fn _mm_sub_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] - b.0[0], a.0[1] - b.0[1]]) }
pub fn _mm_mul_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] * b.0[0], a.0[1] * b.0[1]]) }
pub fn _mm_div_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] / b.0[0], a.0[1] / b.0[1]]) }
pub fn _mm_add_sd(a: Pd, b: Pd) -> Pd { first(a, a.0[0] + b.0[0]) }
pub fn _mm_sub_sd(a: Pd, b: Pd) -> Pd { first(a, a.0[0] - b.0[0]) }
pub fn _mm_mul_sd(a: Pd, b: Pd) -> Pd { first(a, a.0[0] * b.0[0]) }
pub fn _mm_div_sd(a: Pd, b: Pd) -> Pd { first(a, a.0[0] / b.0[0]) }
pub fn _mm_sqrt_pd(a: Pd) -> Pd { __m128d(f64::each(a, sqrt)) }
pub fn _mm_sqrt_sd(a: Pd, b: Pd) -> Pd { first(a, sqrt(b.0[0])) }
pub fn _mm_addsub_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] - b.0[0], a.0[1] + b.0[1]]) }
pub fn _mm_hadd_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] + a.0[1], b.0[0] + b.0[1]]) }
pub fn _mm_hsub_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0] - a.0[1], b.0[0] - b.0[1]]) }
pub fn _mm_dp_pd<const MASK: i32>(a: Pd, b: Pd) -> Pd {
    let terms = _mm_mul_pd(a, b);
    let term = |at: usize| blend(0.0, terms.0[at], MASK, 4 + at);
    let sum = term(0) + term(1);
    _mm_blend_pd::<MASK>(_mm_setzero_pd(), _mm_set1_pd(sum))
}

// A NaN on either side, or two zeros, give `b`.
pub fn _mm_min_pd(a: Pd, b: Pd) -> Pd { __m128d(f64::zip(a, b, |a, b| if a < b { a } else { b })) }
pub fn _mm_max_pd(a: Pd, b: Pd) -> Pd { __m128d(f64::zip(a, b, |a, b| if a > b { a } else { b })) }
pub fn _mm_min_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_min_pd(a, b)) }
pub fn _mm_max_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_max_pd(a, b)) }

// Fused multiply-add.
fn negated(a: Pd) -> Pd { __m128d(f64::each(a, |a| -a)) }
pub fn _mm_fmadd_pd(a: Pd, b: Pd, c: Pd) -> Pd {
    __m128d([mul_add(a.0[0], b.0[0], c.0[0]), mul_add(a.0[1], b.0[1], c.0[1])])
}
pub fn _mm_fmsub_pd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_fmadd_pd(a, b, negated(c)) }
pub fn _mm_fnmadd_pd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_fmadd_pd(negated(a), b, c) }
pub fn _mm_fnmsub_pd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_fmadd_pd(negated(a), b, negated(c)) }
pub fn _mm_fmaddsub_pd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_fmadd_pd(a, b, _mm_blend_pd::<0b01>(c, negated(c))) }
pub fn _mm_fmsubadd_pd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_fmadd_pd(a, b, _mm_blend_pd::<0b10>(c, negated(c))) }
pub fn _mm_fmadd_sd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_move_sd(a, _mm_fmadd_pd(a, b, c)) }
pub fn _mm_fmsub_sd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_move_sd(a, _mm_fmsub_pd(a, b, c)) }
pub fn _mm_fnmadd_sd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_move_sd(a, _mm_fnmadd_pd(a, b, c)) }
pub fn _mm_fnmsub_sd(a: Pd, b: Pd, c: Pd) -> Pd { _mm_move_sd(a, _mm_fnmsub_pd(a, b, c)) }

// Rounding.
pub fn _mm_round_pd<const MODE: i32>(a: Pd) -> Pd { __m128d(f64::each(a, |a| round(a, MODE))) }
pub fn _mm_round_sd<const MODE: i32>(a: Pd, b: Pd) -> Pd { first(a, round(b.0[0], MODE)) }
pub fn _mm_floor_pd(a: Pd) -> Pd { __m128d(f64::each(a, floor)) }
pub fn _mm_floor_sd(a: Pd, b: Pd) -> Pd { first(a, b.0[0].floor()) }
pub fn _mm_ceil_pd(a: Pd) -> Pd { __m128d(f64::each(a, ceil)) }
pub fn _mm_ceil_sd(a: Pd, b: Pd) -> Pd { first(a, b.0[0].ceil()) }

// Bits.
pub fn _mm_and_pd(a: Pd, b: Pd) -> Pd { cast(i64::zip(a, b, |a, b| a & b)) }
pub fn _mm_andnot_pd(a: Pd, b: Pd) -> Pd { cast(i64::zip(a, b, |a, b| !a & b)) }
pub fn _mm_or_pd(a: Pd, b: Pd) -> Pd { cast(i64::zip(a, b, |a, b| a | b)) }
pub fn _mm_xor_pd(a: Pd, b: Pd) -> Pd { cast(i64::zip(a, b, |a, b| a ^ b)) }
pub fn _mm_movemask_pd(a: Pd) -> i32 {
    let signs = i64::each(a, |a| (a < 0) as i32);
    signs[0] | signs[1] << 1
}

// Comparisons.
pub fn _mm_cmpeq_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a == b) }
pub fn _mm_cmplt_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a < b) }
pub fn _mm_cmple_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a <= b) }
pub fn _mm_cmpgt_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a > b) }
pub fn _mm_cmpge_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a >= b) }
pub fn _mm_cmpneq_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| a != b) }
pub fn _mm_cmpnlt_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| !(a < b)) }
pub fn _mm_cmpnle_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| !(a <= b)) }
pub fn _mm_cmpngt_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| !(a > b)) }
pub fn _mm_cmpnge_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| !(a >= b)) }
pub fn _mm_cmpord_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| (a == a) & (b == b)) }
pub fn _mm_cmpunord_pd(a: Pd, b: Pd) -> Pd { compare(a, b, |a, b| (a != a) | (b != b)) }
pub fn _mm_cmpeq_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpeq_pd(a, b)) }
pub fn _mm_cmplt_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmplt_pd(a, b)) }
pub fn _mm_cmple_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmple_pd(a, b)) }
pub fn _mm_cmpgt_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpgt_pd(a, b)) }
pub fn _mm_cmpge_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpge_pd(a, b)) }
pub fn _mm_cmpneq_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpneq_pd(a, b)) }
pub fn _mm_cmpnlt_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpnlt_pd(a, b)) }
pub fn _mm_cmpnle_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpnle_pd(a, b)) }
pub fn _mm_cmpngt_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpngt_pd(a, b)) }
pub fn _mm_cmpnge_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpnge_pd(a, b)) }
pub fn _mm_cmpord_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpord_pd(a, b)) }
pub fn _mm_cmpunord_sd(a: Pd, b: Pd) -> Pd { _mm_move_sd(a, _mm_cmpunord_pd(a, b)) }
pub fn _mm_comieq_sd(a: Pd, b: Pd) -> i32 { (a.0[0] == b.0[0]) as i32 }
pub fn _mm_comilt_sd(a: Pd, b: Pd) -> i32 { (a.0[0] < b.0[0]) as i32 }
pub fn _mm_comile_sd(a: Pd, b: Pd) -> i32 { (a.0[0] <= b.0[0]) as i32 }
pub fn _mm_comigt_sd(a: Pd, b: Pd) -> i32 { (a.0[0] > b.0[0]) as i32 }
pub fn _mm_comige_sd(a: Pd, b: Pd) -> i32 { (a.0[0] >= b.0[0]) as i32 }
pub fn _mm_comineq_sd(a: Pd, b: Pd) -> i32 { (a.0[0] != b.0[0]) as i32 }
// These differ only in the exception flags that they set.
pub use self::{_mm_comieq_sd as _mm_ucomieq_sd, _mm_comilt_sd as _mm_ucomilt_sd, _mm_comile_sd as _mm_ucomile_sd};
pub use self::{_mm_comigt_sd as _mm_ucomigt_sd, _mm_comige_sd as _mm_ucomige_sd, _mm_comineq_sd as _mm_ucomineq_sd};

// Conversions.
pub fn _mm_cvtsd_f64(a: Pd) -> f64 { a.0[0] }
pub fn _mm_cvtsd_si32(a: Pd) -> i32 { to_i32(a.0[0].round_ties_even()) }
pub fn _mm_cvtsd_si64(a: Pd) -> i64 { to_i64(a.0[0].round_ties_even()) }
pub fn _mm_cvttsd_si32(a: Pd) -> i32 { to_i32(a.0[0]) }
pub fn _mm_cvttsd_si64(a: Pd) -> i64 { to_i64(a.0[0]) }
pub fn _mm_cvtpd_epi32(a: Pd) -> Si { _mm_cvttpd_epi32(_mm_round_pd::<0>(a)) }
pub fn _mm_cvttpd_epi32(a: Pd) -> Si { __m128i([to_i32(a.0[0]), to_i32(a.0[1]), 0, 0]) }
pub fn _mm_cvtpd_ps(a: Pd) -> Ps { __m128([a.0[0] as f32, a.0[1] as f32, 0.0, 0.0]) }
pub fn _mm_cvtps_pd(a: Ps) -> Pd { __m128d([a.0[0] as f64, a.0[1] as f64]) }
pub fn _mm_cvtepi32_pd(a: Si) -> Pd { __m128d([a.0[0] as f64, a.0[1] as f64]) }
pub fn _mm_cvtsi32_sd(a: Pd, b: i32) -> Pd { first(a, b as f64) }
pub fn _mm_cvtsi64_sd(a: Pd, b: i64) -> Pd { first(a, b as f64) }
pub fn _mm_cvtss_sd(a: Pd, b: Ps) -> Pd { first(a, b.0[0] as f64) }
pub fn _mm_castpd_si128(a: Pd) -> Si { cast(a) }
pub fn _mm_castsi128_pd(a: Si) -> Pd { cast(a) }
pub fn _mm_castpd_ps(a: Pd) -> Ps { cast(a) }
pub fn _mm_castps_pd(a: Ps) -> Pd { cast(a) }
pub use self::{_mm_cvtsd_si64 as _mm_cvtsd_si64x, _mm_cvtsi64_sd as _mm_cvtsi64x_sd, _mm_cvttsd_si64 as _mm_cvttsd_si64x};

// Moving lanes.
pub fn _mm_set_pd(b: f64, a: f64) -> Pd { __m128d([a, b]) }
pub fn _mm_setr_pd(a: f64, b: f64) -> Pd { __m128d([a, b]) }
pub fn _mm_set1_pd(a: f64) -> Pd { __m128d([a, a]) }
pub fn _mm_set_sd(a: f64) -> Pd { __m128d([a, 0.0]) }
pub fn _mm_setzero_pd() -> Pd { __m128d([0.0, 0.0]) }
pub fn _mm_move_sd(a: Pd, b: Pd) -> Pd { first(a, b.0[0]) }
pub fn _mm_movedup_pd(a: Pd) -> Pd { _mm_set1_pd(a.0[0]) }
pub fn _mm_unpacklo_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[0], b.0[0]]) }
pub fn _mm_unpackhi_pd(a: Pd, b: Pd) -> Pd { __m128d([a.0[1], b.0[1]]) }
pub fn _mm_shuffle_pd<const MASK: i32>(a: Pd, b: Pd) -> Pd { __m128d([blend(a.0[0], a.0[1], MASK, 0), blend(b.0[0], b.0[1], MASK, 1)]) }
pub fn _mm_blend_pd<const MASK: i32>(a: Pd, b: Pd) -> Pd { __m128d([blend(a.0[0], b.0[0], MASK, 0), blend(a.0[1], b.0[1], MASK, 1)]) }
pub fn _mm_blendv_pd(a: Pd, b: Pd, mask: Pd) -> Pd {
    let mask: Pd = cast(i64::each(mask, |lane| lane >> 63));
    _mm_or_pd(_mm_andnot_pd(mask, a), _mm_and_pd(mask, b))
}
pub use self::{_mm_set1_pd as _mm_set_pd1, _mm_setzero_pd as _mm_undefined_pd};

// Memory.
pub unsafe fn _mm_load_pd(from: *const f64) -> Pd { *(from as *const Pd) }
pub unsafe fn _mm_loadu_pd(from: *const f64) -> Pd { load(from) }
pub unsafe fn _mm_loadr_pd(from: *const f64) -> Pd { reversed(_mm_load_pd(from)) }
pub unsafe fn _mm_load1_pd(from: *const f64) -> Pd { _mm_set1_pd(*from) }
pub unsafe fn _mm_load_sd(from: *const f64) -> Pd { _mm_set_sd(*from) }
pub unsafe fn _mm_loadl_pd(a: Pd, from: *const f64) -> Pd { first(a, *from) }
pub unsafe fn _mm_loadh_pd(a: Pd, from: *const f64) -> Pd { __m128d([a.0[0], *from]) }
pub unsafe fn _mm_store_pd(to: *mut f64, a: Pd) { *(to as *mut Pd) = a }
pub unsafe fn _mm_storeu_pd(to: *mut f64, a: Pd) { store(to, a) }
pub unsafe fn _mm_storer_pd(to: *mut f64, a: Pd) { _mm_store_pd(to, reversed(a)) }
pub unsafe fn _mm_store1_pd(to: *mut f64, a: Pd) { _mm_store_pd(to, _mm_movedup_pd(a)) }
pub unsafe fn _mm_store_sd(to: *mut f64, a: Pd) { *to = a.0[0] }
pub unsafe fn _mm_storeh_pd(to: *mut f64, a: Pd) { *to = a.0[1] }
pub use self::{_mm_load1_pd as _mm_load_pd1, _mm_load1_pd as _mm_loaddup_pd, _mm_store1_pd as _mm_store_pd1};
pub use self::{_mm_store_pd as _mm_stream_pd, _mm_store_sd as _mm_storel_pd};
fn reversed(a: Pd) -> Pd { __m128d([a.0[1], a.0[0]]) }
