//! The commonly used part of NEON, with the default rounding mode.

use super::lanes::{Lane, cast, high, load, low, permute, store, to_i8, to_i16, to_u8, to_u16, with};
use crate::intrinsics::{abs, ceil, floor, max, min, mul_add, round_ties_even, sqrt, trunc};

/// A lane's 128-bit vector, its 64-bit one, and the unsigned integer of its width.
trait Element {
    type Q;
    type D;
    type Bits;
}

type Q<T> = <T as Element>::Q;
type D<T> = <T as Element>::D;
type Bits<T> = <T as Element>::Bits;
type Mask<T> = Q<Bits<T>>;

// The suffixes of the signed intrinsics.
type s8 = i8;
type s16 = i16;
type s32 = i32;
type s64 = i64;

macro_rules! vectors {
    ($($T:ident $Bits:ident: $D:ident $half:literal, $Q:ident $lanes:literal;)*) => {$(
        #[derive(Clone, Copy)] #[repr(C, align(8))] pub struct $D([$T; $half]);
        #[derive(Clone, Copy)] #[repr(C, align(16))] pub struct $Q([$T; $lanes]);
        impl Element for $T { type Q = $Q; type D = $D; type Bits = $Bits; }
    )*};
}

#[wanted_by(self)]
vectors! {
    i8 u8: int8x8_t 8, int8x16_t 16;
    i16 u16: int16x4_t 4, int16x8_t 8;
    i32 u32: int32x2_t 2, int32x4_t 4;
    i64 u64: int64x1_t 1, int64x2_t 2;
    u8 u8: uint8x8_t 8, uint8x16_t 16;
    u16 u16: uint16x4_t 4, uint16x8_t 8;
    u32 u32: uint32x2_t 2, uint32x4_t 4;
    u64 u64: uint64x1_t 1, uint64x2_t 2;
    f32 u32: float32x2_t 2, float32x4_t 4;
    f64 u64: float64x1_t 1, float64x2_t 2;
}

#[derive(Clone, Copy)] #[repr(C)] pub struct int8x16x2_t(pub Q<i8>, pub Q<i8>);
#[derive(Clone, Copy)] #[repr(C)] pub struct int16x8x2_t(pub Q<i16>, pub Q<i16>);
#[derive(Clone, Copy)] #[repr(C)] pub struct int32x4x2_t(pub Q<i32>, pub Q<i32>);
#[derive(Clone, Copy)] #[repr(C)] pub struct uint8x8x2_t(pub D<u8>, pub D<u8>);
#[derive(Clone, Copy)] #[repr(C)] pub struct uint16x4x2_t(pub D<u16>, pub D<u16>);
#[derive(Clone, Copy)] #[repr(C)] pub struct uint8x16x2_t(pub Q<u8>, pub Q<u8>);
#[derive(Clone, Copy)] #[repr(C)] pub struct uint16x8x2_t(pub Q<u16>, pub Q<u16>);
#[derive(Clone, Copy)] #[repr(C)] pub struct uint32x4x2_t(pub Q<u32>, pub Q<u32>);
#[derive(Clone, Copy)] #[repr(C)] pub struct float32x4x2_t(pub Q<f32>, pub Q<f32>);

/// Repeats a 64-bit vector, so that a 128-bit operation can be used on it.
fn twice<H: Copy, W>(half: H) -> W { cast([half, half]) }

// Arithmetic.
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vaddq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a + b)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vsubq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a - b)) }
#[each(T in [s8, s16, s32, u8, u16, u32, f32, f64])]
pub fn vmulq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a * b)) }
#[each(T in [s16, s32, u16, u32, f32, f64])]
pub fn vmulq_n_T(a: Q<T>, b: T) -> Q<T> { cast(T::each(a, |a| a * b)) }
#[each(T in [s8, s16, s32, u8, u16, u32, f32, f64])]
pub fn vmlaq_T(a: Q<T>, b: Q<T>, c: Q<T>) -> Q<T> { cast(T::zip(cast(a), T::zip(b, c, |b, c| b * c), |a, p| a + p)) }
#[each(T in [s8, s16, s32, u8, u16, u32, f32, f64])]
pub fn vmlsq_T(a: Q<T>, b: Q<T>, c: Q<T>) -> Q<T> { cast(T::zip(cast(a), T::zip(b, c, |b, c| b * c), |a, p| a - p)) }
#[each(T in [s8, s16, s32, s64, f32, f64])]
pub fn vnegq_T(a: Q<T>) -> Q<T> { cast(T::each(a, |a| -a)) }
#[each(T in [s8, s16, s32, s64])]
pub fn vabsq_T(a: Q<T>) -> Q<T> { cast(T::each(a, T::wrapping_abs)) }
#[each(T in [s8, s16, s32, s64])]
pub fn vqabsq_T(a: Q<T>) -> Q<T> { cast(T::each(a, T::saturating_abs)) }
#[each(T in [s8, s16, s32, s64])]
pub fn vqnegq_T(a: Q<T>) -> Q<T> { cast(T::each(a, T::saturating_neg)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vqaddq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::saturating_add)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vqsubq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::saturating_sub)) }
#[each((T, U) in [(s8, u8), (s16, u16), (s32, u32), (s64, u64)])]
pub fn vuqaddq_T(a: Q<T>, b: Q<U>) -> Q<T> { cast(T::zip(a, cast(b), |a, b| a.saturating_add_unsigned(b as U))) }
#[each((T, U) in [(u8, s8), (u16, s16), (u32, s32), (u64, s64)])]
pub fn vsqaddq_T(a: Q<T>, b: Q<U>) -> Q<T> { cast(T::zip(a, cast(b), |a, b| a.saturating_add_signed(b as U))) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vminq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, min)) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vmaxq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, max)) }
pub fn vqrdmulhq_s16(a: Q<i16>, b: Q<i16>) -> Q<i16> { cast(i16::zip(a, b, |a, b| to_i16((a as i32 * b as i32 + 0x4000) >> 15))) }
pub fn vqrdmulhq_n_s16(a: Q<i16>, b: i16) -> Q<i16> { vqrdmulhq_s16(a, vdupq_n_s16(b)) }

// Floats.
#[each(T in [f32, f64])]
pub fn vdivq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a / b)) }
#[each(T in [f32, f64])]
pub fn vabsq_T(a: Q<T>) -> Q<T> { cast(T::each(a, abs)) }
#[each(T in [f32, f64])]
pub fn vsqrtq_T(a: Q<T>) -> Q<T> { cast(T::each(a, sqrt)) }
#[each(T in [f32, f64])]
pub fn vrndq_T(a: Q<T>) -> Q<T> { cast(T::each(a, trunc)) }
#[each(T in [f32, f64])]
pub fn vrndaq_T(a: Q<T>) -> Q<T> { cast(T::each(a, T::round)) }
#[each(T in [f32, f64])]
pub fn vrndmq_T(a: Q<T>) -> Q<T> { cast(T::each(a, floor)) }
#[each(T in [f32, f64])]
pub fn vrndnq_T(a: Q<T>) -> Q<T> { cast(T::each(a, round_ties_even)) }
#[each(T in [f32, f64])]
pub fn vrndpq_T(a: Q<T>) -> Q<T> { cast(T::each(a, ceil)) }
#[each(T in [f32, f64])]
pub fn vfmaq_T(a: Q<T>, b: Q<T>, c: Q<T>) -> Q<T> { cast(T::from_fn(|at| mul_add(b.0[at], c.0[at], a.0[at]))) }
#[each(T in [f32, f64])]
pub fn vfmsq_T(a: Q<T>, b: Q<T>, c: Q<T>) -> Q<T> { cast(T::from_fn(|at| mul_add(-b.0[at], c.0[at], a.0[at]))) }
#[each(T in [f32, f64])]
pub fn vminq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::least)) }
#[each(T in [f32, f64])]
pub fn vmaxq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::greatest)) }
#[each(T in [f32, f64])]
pub fn vminnmq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::least_number)) }
#[each(T in [f32, f64])]
pub fn vmaxnmq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, T::greatest_number)) }
pub fn vadd_f32(a: D<f32>, b: D<f32>) -> D<f32> { low(vaddq_f32(twice(a), twice(b))) }
pub fn vsub_f32(a: D<f32>, b: D<f32>) -> D<f32> { low(vsubq_f32(twice(a), twice(b))) }
pub fn vmul_f32(a: D<f32>, b: D<f32>) -> D<f32> { low(vmulq_f32(twice(a), twice(b))) }
pub fn vmul_lane_f32<const AT: i32>(a: D<f32>, b: D<f32>) -> D<f32> { vmul_f32(a, vdup_n_f32(b.0[AT as usize])) }
pub fn vmuls_laneq_f32<const AT: i32>(a: f32, b: Q<f32>) -> f32 { a * b.0[AT as usize] }
pub fn vmulq_laneq_f32<const AT: i32>(a: Q<f32>, b: Q<f32>) -> Q<f32> { vmulq_n_f32(a, b.0[AT as usize]) }
pub fn vfmaq_n_f32(a: Q<f32>, b: Q<f32>, c: f32) -> Q<f32> { vfmaq_f32(a, b, vdupq_n_f32(c)) }
pub fn vfmaq_lane_f32<const AT: i32>(a: Q<f32>, b: Q<f32>, c: D<f32>) -> Q<f32> { vfmaq_n_f32(a, b, c.0[AT as usize]) }
pub fn vfmaq_laneq_f32<const AT: i32>(a: Q<f32>, b: Q<f32>, c: Q<f32>) -> Q<f32> { vfmaq_n_f32(a, b, c.0[AT as usize]) }

/// NEON's minimum and maximum, which put -0.0 below 0.0. `least` and `greatest` return a quiet NaN if
/// either operand is a NaN. The `_number` forms do so only for a signalling one.
trait Extremes: Sized {
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
    fn least_number(self, other: Self) -> Self;
    fn greatest_number(self, other: Self) -> Self;
    fn unless_quiet(self, other: Self) -> Self;
}

#[each(T in [f32, f64])]
impl Extremes for T {
    fn least(self, other: T) -> T {
        let otherwise = if self == other { T::from_bits(self.to_bits() | other.to_bits()) } else { T::NAN };
        if self < other { self } else if other < self { other } else { otherwise }
    }
    fn greatest(self, other: T) -> T { -(-self).least(-other) }
    fn least_number(self, other: T) -> T { self.unless_quiet(other).least(other.unless_quiet(self)) }
    fn greatest_number(self, other: T) -> T { self.unless_quiet(other).greatest(other.unless_quiet(self)) }
    fn unless_quiet(self, other: T) -> T {
        if self != self && self.to_bits() >> (T::MANTISSA_DIGITS - 2) & 1 == 1 { other } else { self }
    }
}

// Across lanes. Neighbours are combined first, which decides how floats round.
fn reduce<T: Lane<N>, V, const N: usize>(a: V, f: impl Fn(T, T) -> T) -> T {
    let halve = |a: [T; N]| T::from_fn(|at| f(a[2 * at % N], a[(2 * at + 1) % N]));
    let mut a = halve(T::lanes(a));
    if N > 2 { a = halve(a) }
    if N > 4 { a = halve(a) }
    if N > 8 { a = halve(a) }
    a[0]
}
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vaddvq_T(a: Q<T>) -> T { reduce(a, |a: T, b| a + b) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vminvq_T(a: Q<T>) -> T { reduce(a, min) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vmaxvq_T(a: Q<T>) -> T { reduce(a, max) }
#[each(T in [f32, f64])]
pub fn vminvq_T(a: Q<T>) -> T { reduce(a, T::least) }
#[each(T in [f32, f64])]
pub fn vmaxvq_T(a: Q<T>) -> T { reduce(a, T::greatest) }
#[each(T in [f32, f64])]
pub fn vminnmvq_T(a: Q<T>) -> T { reduce(a, T::least_number) }
#[each(T in [f32, f64])]
pub fn vmaxnmvq_T(a: Q<T>) -> T { reduce(a, T::greatest_number) }
fn pairwise<T: Lane<N>, V: Copy, const N: usize>(a: V, b: V, f: impl Fn(T, T) -> T) -> V {
    cast(T::zip(unzipped::<T, V, N>(a, b, 0), unzipped::<T, V, N>(a, b, 1), f))
}
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vpaddq_T(a: Q<T>, b: Q<T>) -> Q<T> { pairwise(a, b, |a: T, b| a + b) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vpminq_T(a: Q<T>, b: Q<T>) -> Q<T> { pairwise(a, b, min::<T>) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vpmaxq_T(a: Q<T>, b: Q<T>) -> Q<T> { pairwise(a, b, max::<T>) }

// Bits and comparisons.
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vandq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a & b)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vorrq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a | b)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn veorq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a ^ b)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vbicq_T(a: Q<T>, b: Q<T>) -> Q<T> { cast(T::zip(a, b, |a, b| a & !b)) }
#[each(T in [s8, s16, s32, u8, u16, u32])]
pub fn vmvnq_T(a: Q<T>) -> Q<T> { cast(T::each(a, |a| !a)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vbslq_T(mask: Mask<T>, a: Q<T>, b: Q<T>) -> Q<T> { cast(select(cast(mask), cast(a), cast(b))) }
fn select(mask: Q<u32>, a: Q<u32>, b: Q<u32>) -> Q<u32> { vorrq_u32(vandq_u32(a, mask), vbicq_u32(b, mask)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vceqq_T(a: Q<T>, b: Q<T>) -> Mask<T> { cast(T::zip(a, b, |a, b| 0 - (a == b) as Bits<T>)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vcltq_T(a: Q<T>, b: Q<T>) -> Mask<T> { cast(T::zip(a, b, |a, b| 0 - (a < b) as Bits<T>)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vcleq_T(a: Q<T>, b: Q<T>) -> Mask<T> { cast(T::zip(a, b, |a, b| 0 - (a <= b) as Bits<T>)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vcgtq_T(a: Q<T>, b: Q<T>) -> Mask<T> { cast(T::zip(a, b, |a, b| 0 - (a > b) as Bits<T>)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vcgeq_T(a: Q<T>, b: Q<T>) -> Mask<T> { cast(T::zip(a, b, |a, b| 0 - (a >= b) as Bits<T>)) }
#[each(T in [s8, s16, s32, s64])]
pub fn vcltzq_T(a: Q<T>) -> Mask<T> { cast(T::each(a, |a| -((a < 0) as T))) }
#[each(T in [s8, s16, s32, s64])]
pub fn vcgtzq_T(a: Q<T>) -> Mask<T> { cast(T::each(a, |a| -((a > 0) as T))) }

// Shifts. A negative distance is to the right, and only its low byte counts.
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vshlq_n_T<const BY: i32>(a: Q<T>) -> Q<T> { cast(T::each(a, |a| a << BY)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64])]
pub fn vshrq_n_T<const BY: i32>(a: Q<T>) -> Q<T> { cast(T::each(a, |a| a.unbounded_shr(BY as u32))) }
#[each((T, U) in [(s8, s8), (s16, s16), (s32, s32), (s64, s64), (u8, s8), (u16, s16), (u32, s32), (u64, s64)])]
pub fn vshlq_T(a: Q<T>, by: Q<U>) -> Q<T> {
    cast(T::zip(a, cast(by), |a, by| if by as i8 >= 0 { a.unbounded_shl(by as u8 as u32) } else { a.unbounded_shr(-(by as i8) as u8 as u32) }))
}

// Conversions.
#[each((T, U) in [(s8, s16), (s16, s32), (s32, s64), (u8, u16), (u16, u32), (u32, u64)])]
pub fn vmovl_T(a: D<T>) -> Q<U> { low(T::each([a, a], |a| a as U)) }
#[each((T, U) in [(s8, s16), (s16, s32), (s32, s64), (u8, u16), (u16, u32), (u32, u64)])]
pub fn vmull_T(a: D<T>, b: D<T>) -> Q<U> { low(T::zip([a, a], [b, b], |a, b| a as U * b as U)) }
#[each((T, U) in [(s8, s16), (s16, s32), (s32, s64), (u8, u16), (u16, u32), (u32, u64)])]
pub fn vmull_high_T(a: Q<T>, b: Q<T>) -> Q<U> { high(T::zip(a, b, |a, b| a as U * b as U)) }
#[each((T, U) in [(s16, s8), (s32, s16), (s64, s32), (u16, u8), (u32, u16), (u64, u32)])]
pub fn vmovn_T(a: Q<T>) -> D<U> { cast(T::each(a, |a| a as U)) }
#[each((T, U) in [(s16, s8), (s32, s16), (s64, s32), (u16, u8), (u32, u16), (u64, u32)])]
pub fn vshrn_n_T<const BY: i32>(a: Q<T>) -> D<U> { cast(T::each(a, |a| (a >> BY) as U)) }
pub fn vmlal_u32(a: Q<u64>, b: D<u32>, c: D<u32>) -> Q<u64> { vaddq_u64(a, vmull_u32(b, c)) }
pub fn vmlal_high_u32(a: Q<u64>, b: Q<u32>, c: Q<u32>) -> Q<u64> { vaddq_u64(a, vmull_high_u32(b, c)) }
pub fn vqmovn_s16(a: Q<i16>) -> D<i8> { cast(i16::each(a, to_i8)) }
pub fn vqmovn_s32(a: Q<i32>) -> D<i16> { cast(i32::each(a, to_i16)) }
pub fn vqmovun_s16(a: Q<i16>) -> D<u8> { cast(i16::each(a, to_u8)) }
pub fn vqmovun_s32(a: Q<i32>) -> D<u16> { cast(i32::each(a, to_u16)) }
#[each(T in [s32, u32])]
pub fn vcvtq_f32_T(a: Q<T>) -> Q<f32> { cast(T::each(a, |a| a as f32)) }
#[each(T in [s32, u32])]
pub fn vcvtq_T_f32(a: Q<f32>) -> Q<T> { cast(f32::each(a, |a| a as T)) }
#[each(T in [s32, u32])]
pub fn vcvtnq_T_f32(a: Q<f32>) -> Q<T> { cast(f32::each(a, |a| round_ties_even(a) as T)) }
#[each(T in [s64, u64])]
pub fn vcvtq_f64_T(a: Q<T>) -> Q<f64> { cast(T::each(a, |a| a as f64)) }
#[each(T in [s64, u64])]
pub fn vcvtq_T_f64(a: Q<f64>) -> Q<T> { cast(f64::each(a, |a| a as T)) }
#[each(T in [s64, u64])]
pub fn vcvtnq_T_f64(a: Q<f64>) -> Q<T> { cast(f64::each(a, |a| round_ties_even(a) as T)) }
#[each(T in [s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vreinterpretq_s8_T(a: Q<T>) -> Q<s8> { cast(a) }
#[each(T in [s8, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vreinterpretq_s16_T(a: Q<T>) -> Q<s16> { cast(a) }
#[each(T in [s8, s16, s64, u8, u16, u32, u64, f32, f64])]
pub fn vreinterpretq_s32_T(a: Q<T>) -> Q<s32> { cast(a) }
#[each(T in [s8, s16, s32, u8, u16, u32, u64, f32, f64])]
pub fn vreinterpretq_s64_T(a: Q<T>) -> Q<s64> { cast(a) }
#[each(T in [s8, s16, s32, s64, u16, u32, u64, f32, f64])]
pub fn vreinterpretq_u8_T(a: Q<T>) -> Q<u8> { cast(a) }
#[each(T in [s8, s16, s32, s64, u8, u32, u64, f32, f64])]
pub fn vreinterpretq_u16_T(a: Q<T>) -> Q<u16> { cast(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u64, f32, f64])]
pub fn vreinterpretq_u32_T(a: Q<T>) -> Q<u32> { cast(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, f32, f64])]
pub fn vreinterpretq_u64_T(a: Q<T>) -> Q<u64> { cast(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f64])]
pub fn vreinterpretq_f32_T(a: Q<T>) -> Q<f32> { cast(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32])]
pub fn vreinterpretq_f64_T(a: Q<T>) -> Q<f64> { cast(a) }
#[each(T in [u8, u16, u32])]
pub fn vreinterpret_u64_T(a: D<T>) -> D<u64> { cast(a) }

// Moving lanes.
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vdupq_n_T(a: T) -> Q<T> { cast(T::from_fn(|_| a)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vmovq_n_T(a: T) -> Q<T> { cast(T::from_fn(|_| a)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vdup_n_T(a: T) -> D<T> { low(T::from_fn(|_| a)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vdupq_lane_T<const AT: i32>(a: D<T>) -> Q<T> { cast(T::from_fn(|_| a.0[AT as usize])) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vdupq_laneq_T<const AT: i32>(a: Q<T>) -> Q<T> { cast(T::from_fn(|_| a.0[AT as usize])) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vget_lane_T<const AT: i32>(a: D<T>) -> T { a.0[AT as usize] }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vgetq_lane_T<const AT: i32>(a: Q<T>) -> T { a.0[AT as usize] }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vsetq_lane_T<const AT: i32>(lane: T, a: Q<T>) -> Q<T> { cast(with(a.0, AT, lane)) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vget_low_T(a: Q<T>) -> D<T> { low(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vget_high_T(a: Q<T>) -> D<T> { high(a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vcombine_T(a: D<T>, b: D<T>) -> Q<T> { cast([a, b]) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vextq_T<const BY: i32>(a: Q<T>, b: Q<T>) -> Q<T> { permute::<T, _, _>(a, b, |at, _| BY as usize + at) }
pub fn vdups_laneq_f32<const AT: i32>(a: Q<f32>) -> f32 { a.0[AT as usize] }
fn unzipped<T: Lane<N>, V, const N: usize>(a: V, b: V, odd: usize) -> V { permute::<T, V, N>(a, b, |at, _| 2 * at + odd) }
fn transposed<T: Lane<N>, V, const N: usize>(a: V, b: V, odd: usize) -> V { permute::<T, V, N>(a, b, |at, n| at % 2 * n + (at & !1) + odd) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vzip1q_T(a: Q<T>, b: Q<T>) -> Q<T> { low(T::zip(a, b, |a, b| [a, b])) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vzip2q_T(a: Q<T>, b: Q<T>) -> Q<T> { high(T::zip(a, b, |a, b| [a, b])) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vuzp1q_T(a: Q<T>, b: Q<T>) -> Q<T> { unzipped::<T, _, _>(a, b, 0) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vuzp2q_T(a: Q<T>, b: Q<T>) -> Q<T> { unzipped::<T, _, _>(a, b, 1) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vtrn1q_T(a: Q<T>, b: Q<T>) -> Q<T> { transposed::<T, _, _>(a, b, 0) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub fn vtrn2q_T(a: Q<T>, b: Q<T>) -> Q<T> { transposed::<T, _, _>(a, b, 1) }
#[each((T, Two) in [(s8, int8x16x2_t), (s16, int16x8x2_t), (s32, int32x4x2_t), (u8, uint8x16x2_t), (u16, uint16x8x2_t), (u32, uint32x4x2_t), (f32, float32x4x2_t)])]
pub fn vzipq_T(a: Q<T>, b: Q<T>) -> Two { cast(T::zip(a, b, |a, b| [a, b])) }
#[each((T, Two) in [(s8, int8x16x2_t), (s16, int16x8x2_t), (s32, int32x4x2_t), (u8, uint8x16x2_t), (u16, uint16x8x2_t), (u32, uint32x4x2_t), (f32, float32x4x2_t)])]
pub fn vuzpq_T(a: Q<T>, b: Q<T>) -> Two { Two(unzipped::<T, _, _>(a, b, 0), unzipped::<T, _, _>(a, b, 1)) }
#[each((T, Two) in [(s8, int8x16x2_t), (s16, int16x8x2_t), (s32, int32x4x2_t), (u8, uint8x16x2_t), (u16, uint16x8x2_t), (u32, uint32x4x2_t), (f32, float32x4x2_t)])]
pub fn vtrnq_T(a: Q<T>, b: Q<T>) -> Two { Two(transposed::<T, _, _>(a, b, 0), transposed::<T, _, _>(a, b, 1)) }
#[each((T, Two) in [(u8, uint8x8x2_t), (u16, uint16x4x2_t)])]
pub fn vzip_T(a: D<T>, b: D<T>) -> Two { low(T::zip([a, a], [b, b], |a, b| [a, b])) }
#[each(T in [s8, u8])]
pub fn vrev16q_T(a: Q<T>) -> Q<T> { permute::<T, _, _>(a, a, |at, n| at ^ (n / 8 - 1)) }
#[each(T in [s8, s16, u8, u16])]
pub fn vrev32q_T(a: Q<T>) -> Q<T> { permute::<T, _, _>(a, a, |at, n| at ^ (n / 4 - 1)) }
#[each(T in [s8, s16, s32, u8, u16, u32, f32])]
pub fn vrev64q_T(a: Q<T>) -> Q<T> { permute::<T, _, _>(a, a, |at, n| at ^ (n / 2 - 1)) }
#[each(T in [s8, u8])]
pub fn vqtbl1q_T(table: Q<T>, at: Q<u8>) -> Q<T> { cast(u8::each(at, |at| if at < 16 { table.0[at as usize] } else { 0 })) }
pub fn vqtbl2q_u8(table: uint8x16x2_t, at: Q<u8>) -> Q<u8> { vorrq_u8(vqtbl1q_u8(table.0, at), vqtbl1q_u8(table.1, vsubq_u8(at, vdupq_n_u8(16)))) }

// Memory.
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub unsafe fn vld1_T(from: *const T) -> D<T> { load(from) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub unsafe fn vld1q_T(from: *const T) -> Q<T> { load(from) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub unsafe fn vld1q_dup_T(from: *const T) -> Q<T> { cast(T::from_fn(|_| load(from))) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub unsafe fn vst1_T(to: *mut T, a: D<T>) { store(to, a) }
#[each(T in [s8, s16, s32, s64, u8, u16, u32, u64, f32, f64])]
pub unsafe fn vst1q_T(to: *mut T, a: Q<T>) { store(to, a) }
pub unsafe fn vld1q_u8_x2(from: *const u8) -> uint8x16x2_t { load(from) }
