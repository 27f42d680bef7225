//! The intrinsics on `f32` lanes.

use super::{Pd, Ps, Si, __m128, __m128i, blend, field, round};
use crate::arch::lanes::{Lane, cast, load, store};
use crate::intrinsics::{ceil, floor, mul_add, sqrt};

/// `a` with its first lane replaced.
fn first(a: Ps, lane: f32) -> Ps { __m128([lane, a.0[1], a.0[2], a.0[3]]) }
fn compare(a: Ps, b: Ps, holds: impl Fn(f32, f32) -> bool) -> Ps { cast(f32::zip(a, b, |a, b| -(holds(a, b) as i32))) }
/// As on x86, a NaN or a value that is out of range converts to the minimum integer.
fn to_i32(x: f32) -> i32 { if x < 2147483648.0 { x as i32 } else { i32::MIN } }
fn to_i64(x: f32) -> i64 { if x < 9223372036854775808.0 { x as i64 } else { i64::MIN } }

// Arithmetic.
pub fn _mm_add_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] + b.0[0], a.0[1] + b.0[1], a.0[2] + b.0[2], a.0[3] + b.0[3]]) }
pub fn _mm_sub_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] - b.0[0], a.0[1] - b.0[1], a.0[2] - b.0[2], a.0[3] - b.0[3]]) }
pub fn _mm_mul_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] * b.0[0], a.0[1] * b.0[1], a.0[2] * b.0[2], a.0[3] * b.0[3]]) }
pub fn _mm_div_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] / b.0[0], a.0[1] / b.0[1], a.0[2] / b.0[2], a.0[3] / b.0[3]]) }
pub fn _mm_add_ss(a: Ps, b: Ps) -> Ps { first(a, a.0[0] + b.0[0]) }
pub fn _mm_sub_ss(a: Ps, b: Ps) -> Ps { first(a, a.0[0] - b.0[0]) }
pub fn _mm_mul_ss(a: Ps, b: Ps) -> Ps { first(a, a.0[0] * b.0[0]) }
pub fn _mm_div_ss(a: Ps, b: Ps) -> Ps { first(a, a.0[0] / b.0[0]) }
pub fn _mm_sqrt_ps(a: Ps) -> Ps { __m128(f32::each(a, sqrt)) }
pub fn _mm_sqrt_ss(a: Ps) -> Ps { first(a, sqrt(a.0[0])) }
pub fn _mm_addsub_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] - b.0[0], a.0[1] + b.0[1], a.0[2] - b.0[2], a.0[3] + b.0[3]]) }
pub fn _mm_hadd_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] + a.0[1], a.0[2] + a.0[3], b.0[0] + b.0[1], b.0[2] + b.0[3]]) }
pub fn _mm_hsub_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0] - a.0[1], a.0[2] - a.0[3], b.0[0] - b.0[1], b.0[2] - b.0[3]]) }
pub fn _mm_dp_ps<const MASK: i32>(a: Ps, b: Ps) -> Ps {
    let terms = _mm_mul_ps(a, b);
    let term = |at: usize| blend(0.0, terms.0[at], MASK, 4 + at);
    let sum = (term(0) + term(1)) + (term(2) + term(3));
    _mm_blend_ps::<MASK>(_mm_setzero_ps(), _mm_set1_ps(sum))
}

// A NaN on either side, or two zeros, give `b`.
pub fn _mm_min_ps(a: Ps, b: Ps) -> Ps { __m128(f32::zip(a, b, |a, b| if a < b { a } else { b })) }
pub fn _mm_max_ps(a: Ps, b: Ps) -> Ps { __m128(f32::zip(a, b, |a, b| if a > b { a } else { b })) }
pub fn _mm_min_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_min_ps(a, b)) }
pub fn _mm_max_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_max_ps(a, b)) }

#[estimate] pub fn _mm_rcp_ps(a: Ps) -> Ps;
#[estimate] pub fn _mm_rcp_ss(a: Ps) -> Ps;
#[estimate] pub fn _mm_rsqrt_ps(a: Ps) -> Ps;
#[estimate] pub fn _mm_rsqrt_ss(a: Ps) -> Ps;

// Fused multiply-add.
fn negated(a: Ps) -> Ps { __m128(f32::each(a, |a| -a)) }
pub fn _mm_fmadd_ps(a: Ps, b: Ps, c: Ps) -> Ps {
    __m128([mul_add(a.0[0], b.0[0], c.0[0]), mul_add(a.0[1], b.0[1], c.0[1]), mul_add(a.0[2], b.0[2], c.0[2]), mul_add(a.0[3], b.0[3], c.0[3])])
}
pub fn _mm_fmsub_ps(a: Ps, b: Ps, c: Ps) -> Ps { _mm_fmadd_ps(a, b, negated(c)) }
pub fn _mm_fnmadd_ps(a: Ps, b: Ps, c: Ps) -> Ps { _mm_fmadd_ps(negated(a), b, c) }
pub fn _mm_fnmsub_ps(a: Ps, b: Ps, c: Ps) -> Ps { _mm_fmadd_ps(negated(a), b, negated(c)) }
pub fn _mm_fmaddsub_ps(a: Ps, b: Ps, c: Ps) -> Ps { _mm_fmadd_ps(a, b, _mm_blend_ps::<0b0101>(c, negated(c))) }
pub fn _mm_fmsubadd_ps(a: Ps, b: Ps, c: Ps) -> Ps { _mm_fmadd_ps(a, b, _mm_blend_ps::<0b1010>(c, negated(c))) }
pub fn _mm_fmadd_ss(a: Ps, b: Ps, c: Ps) -> Ps { _mm_move_ss(a, _mm_fmadd_ps(a, b, c)) }
pub fn _mm_fmsub_ss(a: Ps, b: Ps, c: Ps) -> Ps { _mm_move_ss(a, _mm_fmsub_ps(a, b, c)) }
pub fn _mm_fnmadd_ss(a: Ps, b: Ps, c: Ps) -> Ps { _mm_move_ss(a, _mm_fnmadd_ps(a, b, c)) }
pub fn _mm_fnmsub_ss(a: Ps, b: Ps, c: Ps) -> Ps { _mm_move_ss(a, _mm_fnmsub_ps(a, b, c)) }

// Rounding.
pub fn _mm_round_ps<const MODE: i32>(a: Ps) -> Ps { __m128(f32::each(a, |a| round(a, MODE))) }
pub fn _mm_round_ss<const MODE: i32>(a: Ps, b: Ps) -> Ps { first(a, round(b.0[0], MODE)) }
pub fn _mm_floor_ps(a: Ps) -> Ps { __m128(f32::each(a, floor)) }
pub fn _mm_floor_ss(a: Ps, b: Ps) -> Ps { first(a, b.0[0].floor()) }
pub fn _mm_ceil_ps(a: Ps) -> Ps { __m128(f32::each(a, ceil)) }
pub fn _mm_ceil_ss(a: Ps, b: Ps) -> Ps { first(a, b.0[0].ceil()) }

// Bits.
pub fn _mm_and_ps(a: Ps, b: Ps) -> Ps { cast(i32::zip(a, b, |a, b| a & b)) }
pub fn _mm_andnot_ps(a: Ps, b: Ps) -> Ps { cast(i32::zip(a, b, |a, b| !a & b)) }
pub fn _mm_or_ps(a: Ps, b: Ps) -> Ps { cast(i32::zip(a, b, |a, b| a | b)) }
pub fn _mm_xor_ps(a: Ps, b: Ps) -> Ps { cast(i32::zip(a, b, |a, b| a ^ b)) }
pub fn _mm_movemask_ps(a: Ps) -> i32 {
    let signs = i32::each(a, |a| (a < 0) as i32);
    signs[0] | signs[1] << 1 | signs[2] << 2 | signs[3] << 3
}

// Comparisons.
pub fn _mm_cmpeq_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a == b) }
pub fn _mm_cmplt_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a < b) }
pub fn _mm_cmple_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a <= b) }
pub fn _mm_cmpgt_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a > b) }
pub fn _mm_cmpge_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a >= b) }
pub fn _mm_cmpneq_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| a != b) }
pub fn _mm_cmpnlt_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| !(a < b)) }
pub fn _mm_cmpnle_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| !(a <= b)) }
pub fn _mm_cmpngt_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| !(a > b)) }
pub fn _mm_cmpnge_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| !(a >= b)) }
pub fn _mm_cmpord_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| (a == a) & (b == b)) }
pub fn _mm_cmpunord_ps(a: Ps, b: Ps) -> Ps { compare(a, b, |a, b| (a != a) | (b != b)) }
pub fn _mm_cmpeq_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpeq_ps(a, b)) }
pub fn _mm_cmplt_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmplt_ps(a, b)) }
pub fn _mm_cmple_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmple_ps(a, b)) }
pub fn _mm_cmpgt_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpgt_ps(a, b)) }
pub fn _mm_cmpge_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpge_ps(a, b)) }
pub fn _mm_cmpneq_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpneq_ps(a, b)) }
pub fn _mm_cmpnlt_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpnlt_ps(a, b)) }
pub fn _mm_cmpnle_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpnle_ps(a, b)) }
pub fn _mm_cmpngt_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpngt_ps(a, b)) }
pub fn _mm_cmpnge_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpnge_ps(a, b)) }
pub fn _mm_cmpord_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpord_ps(a, b)) }
pub fn _mm_cmpunord_ss(a: Ps, b: Ps) -> Ps { _mm_move_ss(a, _mm_cmpunord_ps(a, b)) }
pub fn _mm_comieq_ss(a: Ps, b: Ps) -> i32 { (a.0[0] == b.0[0]) as i32 }
pub fn _mm_comilt_ss(a: Ps, b: Ps) -> i32 { (a.0[0] < b.0[0]) as i32 }
pub fn _mm_comile_ss(a: Ps, b: Ps) -> i32 { (a.0[0] <= b.0[0]) as i32 }
pub fn _mm_comigt_ss(a: Ps, b: Ps) -> i32 { (a.0[0] > b.0[0]) as i32 }
pub fn _mm_comige_ss(a: Ps, b: Ps) -> i32 { (a.0[0] >= b.0[0]) as i32 }
pub fn _mm_comineq_ss(a: Ps, b: Ps) -> i32 { (a.0[0] != b.0[0]) as i32 }
// These differ only in the exception flags that they set.
pub use self::{_mm_comieq_ss as _mm_ucomieq_ss, _mm_comilt_ss as _mm_ucomilt_ss, _mm_comile_ss as _mm_ucomile_ss};
pub use self::{_mm_comigt_ss as _mm_ucomigt_ss, _mm_comige_ss as _mm_ucomige_ss, _mm_comineq_ss as _mm_ucomineq_ss};

// Conversions.
pub fn _mm_cvtss_f32(a: Ps) -> f32 { a.0[0] }
pub fn _mm_cvtss_si32(a: Ps) -> i32 { to_i32(a.0[0].round_ties_even()) }
pub fn _mm_cvtss_si64(a: Ps) -> i64 { to_i64(a.0[0].round_ties_even()) }
pub fn _mm_cvttss_si32(a: Ps) -> i32 { to_i32(a.0[0]) }
pub fn _mm_cvttss_si64(a: Ps) -> i64 { to_i64(a.0[0]) }
pub fn _mm_cvtps_epi32(a: Ps) -> Si { __m128i(f32::each(a, |a| to_i32(a.round_ties_even()))) }
pub fn _mm_cvttps_epi32(a: Ps) -> Si { __m128i(f32::each(a, to_i32)) }
pub fn _mm_cvtepi32_ps(a: Si) -> Ps { __m128(i32::each(a, |a| a as f32)) }
pub fn _mm_cvtsi32_ss(a: Ps, b: i32) -> Ps { first(a, b as f32) }
pub fn _mm_cvtsi64_ss(a: Ps, b: i64) -> Ps { first(a, b as f32) }
pub fn _mm_cvtsd_ss(a: Ps, b: Pd) -> Ps { first(a, b.0[0] as f32) }
pub fn _mm_castps_si128(a: Ps) -> Si { cast(a) }
pub fn _mm_castsi128_ps(a: Si) -> Ps { cast(a) }
pub use self::{_mm_cvtsi32_ss as _mm_cvt_si2ss, _mm_cvtss_si32 as _mm_cvt_ss2si, _mm_cvttss_si32 as _mm_cvtt_ss2si};

// Moving lanes.
pub fn _mm_set_ps(d: f32, c: f32, b: f32, a: f32) -> Ps { __m128([a, b, c, d]) }
pub fn _mm_setr_ps(a: f32, b: f32, c: f32, d: f32) -> Ps { __m128([a, b, c, d]) }
pub fn _mm_set1_ps(a: f32) -> Ps { __m128([a, a, a, a]) }
pub fn _mm_set_ss(a: f32) -> Ps { __m128([a, 0.0, 0.0, 0.0]) }
pub fn _mm_setzero_ps() -> Ps { __m128([0.0, 0.0, 0.0, 0.0]) }
pub fn _mm_move_ss(a: Ps, b: Ps) -> Ps { first(a, b.0[0]) }
pub fn _mm_movehl_ps(a: Ps, b: Ps) -> Ps { __m128([b.0[2], b.0[3], a.0[2], a.0[3]]) }
pub fn _mm_movelh_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0], a.0[1], b.0[0], b.0[1]]) }
pub fn _mm_movehdup_ps(a: Ps) -> Ps { __m128([a.0[1], a.0[1], a.0[3], a.0[3]]) }
pub fn _mm_moveldup_ps(a: Ps) -> Ps { __m128([a.0[0], a.0[0], a.0[2], a.0[2]]) }
pub fn _mm_unpacklo_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[0], b.0[0], a.0[1], b.0[1]]) }
pub fn _mm_unpackhi_ps(a: Ps, b: Ps) -> Ps { __m128([a.0[2], b.0[2], a.0[3], b.0[3]]) }
pub fn _mm_extract_ps<const AT: i32>(a: Ps) -> i32 { cast(a.0[AT as usize]) }
pub fn _mm_shuffle_ps<const MASK: i32>(a: Ps, b: Ps) -> Ps {
    __m128([a.0[field(MASK, 0)], a.0[field(MASK, 1)], b.0[field(MASK, 2)], b.0[field(MASK, 3)]])
}
pub fn _mm_blend_ps<const MASK: i32>(a: Ps, b: Ps) -> Ps { __m128(f32::from_fn(|at| blend(a.0[at], b.0[at], MASK, at))) }
pub fn _mm_blendv_ps(a: Ps, b: Ps, mask: Ps) -> Ps {
    let mask: Ps = cast(i32::each(mask, |lane| lane >> 31));
    _mm_or_ps(_mm_andnot_ps(mask, a), _mm_and_ps(mask, b))
}
pub fn _mm_insert_ps<const MASK: i32>(mut a: Ps, b: Ps) -> Ps {
    a.0[field(MASK, 2)] = b.0[field(MASK, 3)];
    _mm_blend_ps::<MASK>(a, _mm_setzero_ps())
}
pub fn _MM_TRANSPOSE4_PS(a: &mut Ps, b: &mut Ps, c: &mut Ps, d: &mut Ps) {
    [*a, *b, *c, *d] = [0, 1, 2, 3].map(|at| __m128([a.0[at], b.0[at], c.0[at], d.0[at]]));
}
pub use self::{_mm_set1_ps as _mm_set_ps1, _mm_setzero_ps as _mm_undefined_ps};

// Memory.
pub unsafe fn _mm_load_ps(from: *const f32) -> Ps { *(from as *const Ps) }
pub unsafe fn _mm_loadu_ps(from: *const f32) -> Ps { load(from) }
pub unsafe fn _mm_loadr_ps(from: *const f32) -> Ps { reversed(_mm_load_ps(from)) }
pub unsafe fn _mm_load1_ps(from: *const f32) -> Ps { _mm_set1_ps(*from) }
pub unsafe fn _mm_load_ss(from: *const f32) -> Ps { _mm_set_ss(*from) }
pub unsafe fn _mm_store_ps(to: *mut f32, a: Ps) { *(to as *mut Ps) = a }
pub unsafe fn _mm_storeu_ps(to: *mut f32, a: Ps) { store(to, a) }
pub unsafe fn _mm_storer_ps(to: *mut f32, a: Ps) { _mm_store_ps(to, reversed(a)) }
pub unsafe fn _mm_store1_ps(to: *mut f32, a: Ps) { _mm_store_ps(to, _mm_set1_ps(a.0[0])) }
pub unsafe fn _mm_store_ss(to: *mut f32, a: Ps) { *to = a.0[0] }
pub use self::{_mm_load1_ps as _mm_load_ps1, _mm_store1_ps as _mm_store_ps1, _mm_store_ps as _mm_stream_ps};
fn reversed(a: Ps) -> Ps { __m128([a.0[3], a.0[2], a.0[1], a.0[0]]) }
