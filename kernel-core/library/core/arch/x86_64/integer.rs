//! The intrinsics on integer lanes.

use super::{Si, __m128i, blend, shuffled};
use crate::arch::lanes::{Lane, cast, high, load, low, permute, store, to_i8, to_i16, to_u8, to_u16, with};
use crate::intrinsics::{max, min};

// Arithmetic.
pub fn _mm_add_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, |a, b| a + b)) }
pub fn _mm_add_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| a + b)) }
pub fn _mm_add_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a + b)) }
pub fn _mm_add_epi64(a: Si, b: Si) -> Si { cast(i64::zip(a, b, |a, b| a + b)) }
pub fn _mm_sub_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, |a, b| a - b)) }
pub fn _mm_sub_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| a - b)) }
pub fn _mm_sub_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a - b)) }
pub fn _mm_sub_epi64(a: Si, b: Si) -> Si { cast(i64::zip(a, b, |a, b| a - b)) }
pub fn _mm_adds_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, i8::saturating_add)) }
pub fn _mm_adds_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, i16::saturating_add)) }
pub fn _mm_adds_epu8(a: Si, b: Si) -> Si { cast(u8::zip(a, b, u8::saturating_add)) }
pub fn _mm_adds_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, u16::saturating_add)) }
pub fn _mm_subs_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, i8::saturating_sub)) }
pub fn _mm_subs_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, i16::saturating_sub)) }
pub fn _mm_subs_epu8(a: Si, b: Si) -> Si { cast(u8::zip(a, b, u8::saturating_sub)) }
pub fn _mm_subs_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, u16::saturating_sub)) }
pub fn _mm_min_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, min)) }
pub fn _mm_min_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, min)) }
pub fn _mm_min_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, min)) }
pub fn _mm_min_epu8(a: Si, b: Si) -> Si { cast(u8::zip(a, b, min)) }
pub fn _mm_min_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, min)) }
pub fn _mm_min_epu32(a: Si, b: Si) -> Si { cast(u32::zip(a, b, min)) }
pub fn _mm_max_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, max)) }
pub fn _mm_max_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, max)) }
pub fn _mm_max_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, max)) }
pub fn _mm_max_epu8(a: Si, b: Si) -> Si { cast(u8::zip(a, b, max)) }
pub fn _mm_max_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, max)) }
pub fn _mm_max_epu32(a: Si, b: Si) -> Si { cast(u32::zip(a, b, max)) }
pub fn _mm_avg_epu8(a: Si, b: Si) -> Si { cast(u8::zip(a, b, |a, b| (a | b) - ((a ^ b) >> 1))) }
pub fn _mm_avg_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, |a, b| (a | b) - ((a ^ b) >> 1))) }
pub fn _mm_sign_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, |a, b| a * b.signum())) }
pub fn _mm_sign_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| a * b.signum())) }
pub fn _mm_sign_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a * b.signum())) }
pub fn _mm_abs_epi8(a: Si) -> Si { cast(i8::each(a, i8::wrapping_abs)) }
pub fn _mm_abs_epi16(a: Si) -> Si { cast(i16::each(a, i16::wrapping_abs)) }
pub fn _mm_abs_epi32(a: Si) -> Si { cast(i32::each(a, i32::wrapping_abs)) }
pub fn _mm_mullo_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| a * b)) }
pub fn _mm_mullo_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a * b)) }
pub fn _mm_mulhi_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| (a as i32 * b as i32 >> 16) as i16)) }
pub fn _mm_mulhi_epu16(a: Si, b: Si) -> Si { cast(u16::zip(a, b, |a, b| (a as u32 * b as u32 >> 16) as u16)) }
pub fn _mm_mulhrs_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| ((a as i32 * b as i32 + 0x4000) >> 15) as i16)) }
pub fn _mm_mul_epi32(a: Si, b: Si) -> Si { cast(<[i32; 2]>::zip(a, b, |a, b| a[0] as i64 * b[0] as i64)) }
pub fn _mm_mul_epu32(a: Si, b: Si) -> Si { cast(<[u32; 2]>::zip(a, b, |a, b| a[0] as u64 * b[0] as u64)) }

// Across neighbouring lanes.
fn pairs<T, const N: usize>(a: Si, b: Si, f: impl Fn(T, T) -> T) -> Si where [T; 2]: Lane<N> {
    cast([<[T; 2]>::each(a, |[x, y]| f(x, y)), <[T; 2]>::each(b, |[x, y]| f(x, y))])
}
pub fn _mm_hadd_epi16(a: Si, b: Si) -> Si { pairs(a, b, i16::wrapping_add) }
pub fn _mm_hadd_epi32(a: Si, b: Si) -> Si { pairs(a, b, i32::wrapping_add) }
pub fn _mm_hsub_epi16(a: Si, b: Si) -> Si { pairs(a, b, i16::wrapping_sub) }
pub fn _mm_hsub_epi32(a: Si, b: Si) -> Si { pairs(a, b, i32::wrapping_sub) }
pub fn _mm_hadds_epi16(a: Si, b: Si) -> Si { pairs(a, b, i16::saturating_add) }
pub fn _mm_hsubs_epi16(a: Si, b: Si) -> Si { pairs(a, b, i16::saturating_sub) }
pub fn _mm_madd_epi16(a: Si, b: Si) -> Si {
    cast(<[i16; 2]>::zip(a, b, |a, b| a[0] as i32 * b[0] as i32 + a[1] as i32 * b[1] as i32))
}
pub fn _mm_maddubs_epi16(a: Si, b: Si) -> Si {
    cast(<[u8; 2]>::zip(a, b, |a, b| to_i16(a[0] as i32 * b[0] as i8 as i32 + a[1] as i32 * b[1] as i8 as i32)))
}
pub fn _mm_sad_epu8(a: Si, b: Si) -> Si {
    let sum = |[a, b]: [u16; 2]| a + b;
    let pairs = <[u8; 2]>::each(u8::zip(a, b, u8::abs_diff), |[a, b]| a as u16 + b as u16);
    cast(u64::each(pairs, |four| (sum(low(four)) + sum(high(four))) as u64))
}

// Bits and comparisons.
pub fn _mm_and_si128(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a & b)) }
pub fn _mm_andnot_si128(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| !a & b)) }
pub fn _mm_or_si128(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a | b)) }
pub fn _mm_xor_si128(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| a ^ b)) }
pub fn _mm_cmpeq_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, |a, b| -((a == b) as i8))) }
pub fn _mm_cmpeq_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| -((a == b) as i16))) }
pub fn _mm_cmpeq_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| -((a == b) as i32))) }
pub fn _mm_cmpeq_epi64(a: Si, b: Si) -> Si { cast(i64::zip(a, b, |a, b| -((a == b) as i64))) }
pub fn _mm_cmpgt_epi8(a: Si, b: Si) -> Si { cast(i8::zip(a, b, |a, b| -((a > b) as i8))) }
pub fn _mm_cmpgt_epi16(a: Si, b: Si) -> Si { cast(i16::zip(a, b, |a, b| -((a > b) as i16))) }
pub fn _mm_cmpgt_epi32(a: Si, b: Si) -> Si { cast(i32::zip(a, b, |a, b| -((a > b) as i32))) }
pub fn _mm_cmpgt_epi64(a: Si, b: Si) -> Si { cast(i64::zip(a, b, |a, b| -((a > b) as i64))) }
pub fn _mm_cmplt_epi8(a: Si, b: Si) -> Si { _mm_cmpgt_epi8(b, a) }
pub fn _mm_cmplt_epi16(a: Si, b: Si) -> Si { _mm_cmpgt_epi16(b, a) }
pub fn _mm_cmplt_epi32(a: Si, b: Si) -> Si { _mm_cmpgt_epi32(b, a) }
pub fn _mm_testz_si128(a: Si, b: Si) -> i32 { (cast::<Si, u128>(_mm_and_si128(a, b)) == 0) as i32 }
pub fn _mm_testc_si128(a: Si, b: Si) -> i32 { (cast::<Si, u128>(_mm_andnot_si128(a, b)) == 0) as i32 }
pub fn _mm_testnzc_si128(a: Si, b: Si) -> i32 { 1 - (_mm_testz_si128(a, b) | _mm_testc_si128(a, b)) }
pub fn _mm_test_all_ones(a: Si) -> i32 { _mm_testc_si128(a, _mm_set1_epi32(-1)) }
pub use self::{_mm_testnzc_si128 as _mm_test_mix_ones_zeros, _mm_testz_si128 as _mm_test_all_zeros};
pub fn _mm_movemask_epi8(a: Si) -> i32 {
    // The product gathers the bits 7, 15, 23 and 31 in the top four.
    let signs = u32::each(a, |four| ((four & 0x8080_8080) * 0x0020_4081 >> 28) as i32);
    signs[0] | signs[1] << 4 | signs[2] << 8 | signs[3] << 12
}

// Shifts. One that is too long leaves only zeros, or copies of the sign.
pub fn _mm_sll_epi16(a: Si, by: Si) -> Si { cast(u16::each(a, |a| if count(by) < 16 { a << count(by) } else { 0 })) }
pub fn _mm_sll_epi32(a: Si, by: Si) -> Si { cast(u32::each(a, |a| if count(by) < 32 { a << count(by) } else { 0 })) }
pub fn _mm_sll_epi64(a: Si, by: Si) -> Si { cast(u64::each(a, |a| if count(by) < 64 { a << count(by) } else { 0 })) }
pub fn _mm_srl_epi16(a: Si, by: Si) -> Si { cast(u16::each(a, |a| if count(by) < 16 { a >> count(by) } else { 0 })) }
pub fn _mm_srl_epi32(a: Si, by: Si) -> Si { cast(u32::each(a, |a| if count(by) < 32 { a >> count(by) } else { 0 })) }
pub fn _mm_srl_epi64(a: Si, by: Si) -> Si { cast(u64::each(a, |a| if count(by) < 64 { a >> count(by) } else { 0 })) }
pub fn _mm_sra_epi16(a: Si, by: Si) -> Si { cast(i16::each(a, |a| a >> min(count(by), 15))) }
pub fn _mm_sra_epi32(a: Si, by: Si) -> Si { cast(i32::each(a, |a| a >> min(count(by), 31))) }
pub fn _mm_slli_epi16<const BY: i32>(a: Si) -> Si { cast(u16::each(a, |a| if BY < 16 { a << BY } else { 0 })) }
pub fn _mm_slli_epi32<const BY: i32>(a: Si) -> Si { cast(u32::each(a, |a| if BY < 32 { a << BY } else { 0 })) }
pub fn _mm_slli_epi64<const BY: i32>(a: Si) -> Si { cast(u64::each(a, |a| if BY < 64 { a << BY } else { 0 })) }
pub fn _mm_srli_epi16<const BY: i32>(a: Si) -> Si { cast(u16::each(a, |a| if BY < 16 { a >> BY } else { 0 })) }
pub fn _mm_srli_epi32<const BY: i32>(a: Si) -> Si { cast(u32::each(a, |a| if BY < 32 { a >> BY } else { 0 })) }
pub fn _mm_srli_epi64<const BY: i32>(a: Si) -> Si { cast(u64::each(a, |a| if BY < 64 { a >> BY } else { 0 })) }
pub fn _mm_srai_epi16<const BY: i32>(a: Si) -> Si { cast(i16::each(a, |a| a >> min(BY, 15))) }
pub fn _mm_srai_epi32<const BY: i32>(a: Si) -> Si { cast(i32::each(a, |a| a >> min(BY, 31))) }
pub fn _mm_slli_si128<const BY: i32>(a: Si) -> Si { window(_mm_setzero_si128(), a, 16 - min(BY, 16)) }
pub fn _mm_srli_si128<const BY: i32>(a: Si) -> Si { window(a, _mm_setzero_si128(), BY) }
pub fn _mm_alignr_epi8<const BY: i32>(a: Si, b: Si) -> Si { window(b, a, BY) }
pub use self::{_mm_slli_si128 as _mm_bslli_si128, _mm_srli_si128 as _mm_bsrli_si128};
fn window(a: Si, b: Si, start: i32) -> Si { permute::<u8, _, _>(a, b, |at, _| start as usize + at) }
fn count(by: Si) -> u64 { low(by) }

// Changing the width of lanes.
pub fn _mm_packs_epi16(a: Si, b: Si) -> Si { cast([i16::each(a, to_i8), i16::each(b, to_i8)]) }
pub fn _mm_packs_epi32(a: Si, b: Si) -> Si { cast([i32::each(a, to_i16), i32::each(b, to_i16)]) }
pub fn _mm_packus_epi16(a: Si, b: Si) -> Si { cast([i16::each(a, to_u8), i16::each(b, to_u8)]) }
pub fn _mm_packus_epi32(a: Si, b: Si) -> Si { cast([i32::each(a, to_u16), i32::each(b, to_u16)]) }
pub fn _mm_cvtepi8_epi16(a: Si) -> Si { low(i8::each(a, |a| a as i16)) }
pub fn _mm_cvtepi8_epi32(a: Si) -> Si { _mm_cvtepi16_epi32(_mm_cvtepi8_epi16(a)) }
pub fn _mm_cvtepi8_epi64(a: Si) -> Si { _mm_cvtepi16_epi64(_mm_cvtepi8_epi16(a)) }
pub fn _mm_cvtepi16_epi32(a: Si) -> Si { low(i16::each(a, |a| a as i32)) }
pub fn _mm_cvtepi16_epi64(a: Si) -> Si { _mm_cvtepi32_epi64(_mm_cvtepi16_epi32(a)) }
pub fn _mm_cvtepi32_epi64(a: Si) -> Si { low(i32::each(a, |a| a as i64)) }
pub fn _mm_cvtepu8_epi16(a: Si) -> Si { low(u8::each(a, |a| a as u16)) }
pub fn _mm_cvtepu8_epi32(a: Si) -> Si { _mm_cvtepu16_epi32(_mm_cvtepu8_epi16(a)) }
pub fn _mm_cvtepu8_epi64(a: Si) -> Si { _mm_cvtepu16_epi64(_mm_cvtepu8_epi16(a)) }
pub fn _mm_cvtepu16_epi32(a: Si) -> Si { low(u16::each(a, |a| a as u32)) }
pub fn _mm_cvtepu16_epi64(a: Si) -> Si { _mm_cvtepu32_epi64(_mm_cvtepu16_epi32(a)) }
pub fn _mm_cvtepu32_epi64(a: Si) -> Si { low(u32::each(a, |a| a as u64)) }

// Moving lanes.
pub fn _mm_unpacklo_epi8(a: Si, b: Si) -> Si { low(i8::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpacklo_epi16(a: Si, b: Si) -> Si { low(i16::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpacklo_epi32(a: Si, b: Si) -> Si { low(i32::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpacklo_epi64(a: Si, b: Si) -> Si { low(i64::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpackhi_epi8(a: Si, b: Si) -> Si { high(i8::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpackhi_epi16(a: Si, b: Si) -> Si { high(i16::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpackhi_epi32(a: Si, b: Si) -> Si { high(i32::zip(a, b, |a, b| [a, b])) }
pub fn _mm_unpackhi_epi64(a: Si, b: Si) -> Si { high(i64::zip(a, b, |a, b| [a, b])) }
pub fn _mm_extract_epi8<const AT: i32>(a: Si) -> i32 { u8::lanes(a)[AT as usize] as i32 }
pub fn _mm_extract_epi16<const AT: i32>(a: Si) -> i32 { u16::lanes(a)[AT as usize] as i32 }
pub fn _mm_extract_epi32<const AT: i32>(a: Si) -> i32 { i32::lanes(a)[AT as usize] }
pub fn _mm_extract_epi64<const AT: i32>(a: Si) -> i64 { i64::lanes(a)[AT as usize] }
pub fn _mm_insert_epi8<const AT: i32>(a: Si, lane: i32) -> Si { cast(with(u8::lanes(a), AT, lane as u8)) }
pub fn _mm_insert_epi16<const AT: i32>(a: Si, lane: i32) -> Si { cast(with(u16::lanes(a), AT, lane as u16)) }
pub fn _mm_insert_epi32<const AT: i32>(a: Si, lane: i32) -> Si { cast(with(i32::lanes(a), AT, lane)) }
pub fn _mm_insert_epi64<const AT: i32>(a: Si, lane: i64) -> Si { cast(with(i64::lanes(a), AT, lane)) }
pub fn _mm_shuffle_epi32<const MASK: i32>(a: Si) -> Si { __m128i(shuffled(a.0, MASK)) }
pub fn _mm_shufflelo_epi16<const MASK: i32>(a: Si) -> Si { cast([shuffled::<i16>(low(a), MASK), high(a)]) }
pub fn _mm_shufflehi_epi16<const MASK: i32>(a: Si) -> Si { cast([low(a), shuffled::<i16>(high(a), MASK)]) }
pub fn _mm_shuffle_epi8(a: Si, b: Si) -> Si { cast(i8::each(b, |at| if at < 0 { 0 } else { u8::lanes(a)[at as usize & 15] })) }
pub fn _mm_blend_epi16<const MASK: i32>(a: Si, b: Si) -> Si { permute::<u16, _, _>(a, b, |at, n| blend(at, n + at, MASK, at)) }
pub fn _mm_blendv_epi8(a: Si, b: Si, mask: Si) -> Si {
    let mask: Si = cast(u32::each(mask, |four| (four >> 7 & 0x0101_0101) * 0xff));
    _mm_or_si128(_mm_andnot_si128(mask, a), _mm_and_si128(mask, b))
}
pub fn _mm_move_epi64(a: Si) -> Si { __m128i([a.0[0], a.0[1], 0, 0]) }
pub fn _mm_cvtsi32_si128(a: i32) -> Si { __m128i([a, 0, 0, 0]) }
pub fn _mm_cvtsi64_si128(a: i64) -> Si { cast([a, 0]) }
pub fn _mm_cvtsi128_si32(a: Si) -> i32 { a.0[0] }
pub fn _mm_cvtsi128_si64(a: Si) -> i64 { low(a) }
pub use self::{_mm_cvtsi128_si64 as _mm_cvtsi128_si64x, _mm_cvtsi64_si128 as _mm_cvtsi64x_si128};
pub fn _mm_setzero_si128() -> Si { __m128i([0, 0, 0, 0]) }
pub use self::_mm_setzero_si128 as _mm_undefined_si128;
pub fn _mm_set1_epi8(a: i8) -> Si { _mm_set1_epi32(a as u8 as i32 * 0x0101_0101) }
pub fn _mm_set1_epi16(a: i16) -> Si { _mm_set1_epi32(a as u16 as i32 * 0x0001_0001) }
pub fn _mm_set1_epi32(a: i32) -> Si { __m128i([a, a, a, a]) }
pub fn _mm_set1_epi64x(a: i64) -> Si { cast([a, a]) }
pub fn _mm_set_epi64x(b: i64, a: i64) -> Si { cast([a, b]) }
pub fn _mm_set_epi32(d: i32, c: i32, b: i32, a: i32) -> Si { cast([a, b, c, d]) }
pub fn _mm_setr_epi32(a: i32, b: i32, c: i32, d: i32) -> Si { cast([a, b, c, d]) }
pub fn _mm_set_epi16(h: i16, g: i16, f: i16, e: i16, d: i16, c: i16, b: i16, a: i16) -> Si {
    cast([a, b, c, d, e, f, g, h])
}
pub fn _mm_setr_epi16(a: i16, b: i16, c: i16, d: i16, e: i16, f: i16, g: i16, h: i16) -> Si {
    cast([a, b, c, d, e, f, g, h])
}
pub fn _mm_set_epi8(p: i8, o: i8, n: i8, m: i8, l: i8, k: i8, j: i8, i: i8, h: i8, g: i8, f: i8, e: i8, d: i8, c: i8, b: i8, a: i8) -> Si {
    cast([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p])
}
pub fn _mm_setr_epi8(a: i8, b: i8, c: i8, d: i8, e: i8, f: i8, g: i8, h: i8, i: i8, j: i8, k: i8, l: i8, m: i8, n: i8, o: i8, p: i8) -> Si {
    cast([a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p])
}

// Memory.
pub unsafe fn _mm_load_si128(from: *const Si) -> Si { *from }
pub unsafe fn _mm_loadu_si128(from: *const Si) -> Si { load(from) }
pub unsafe fn _mm_loadl_epi64(from: *const Si) -> Si { _mm_cvtsi64_si128(load(from)) }
pub unsafe fn _mm_loadu_si64(from: *const u8) -> Si { _mm_cvtsi64_si128(load(from)) }
pub unsafe fn _mm_loadu_si32(from: *const u8) -> Si { _mm_cvtsi32_si128(load(from)) }
pub unsafe fn _mm_loadu_si16(from: *const u8) -> Si { _mm_cvtsi32_si128(load::<u8, u16>(from) as i32) }
pub unsafe fn _mm_store_si128(to: *mut Si, a: Si) { *to = a }
pub unsafe fn _mm_storeu_si128(to: *mut Si, a: Si) { store(to, a) }
pub unsafe fn _mm_storel_epi64(to: *mut Si, a: Si) { store(to, _mm_cvtsi128_si64(a)) }
pub unsafe fn _mm_storeu_si64(to: *mut u8, a: Si) { store(to, _mm_cvtsi128_si64(a)) }
pub unsafe fn _mm_storeu_si32(to: *mut u8, a: Si) { store(to, a.0[0]) }
pub unsafe fn _mm_storeu_si16(to: *mut u8, a: Si) { store(to, a.0[0] as i16) }
pub unsafe fn _mm_stream_si32(to: *mut i32, a: i32) { *to = a }
pub unsafe fn _mm_stream_si64(to: *mut i64, a: i64) { *to = a }
pub unsafe fn _mm_maskmoveu_si128(a: Si, mask: Si, to: *mut i8) {
    for at in 0..16 {
        if i8::lanes(mask)[at] < 0 {
            *to.add(at) = i8::lanes(a)[at];
        }
    }
}
pub use self::{_mm_load_si128 as _mm_stream_load_si128, _mm_loadu_si128 as _mm_lddqu_si128, _mm_store_si128 as _mm_stream_si128};
