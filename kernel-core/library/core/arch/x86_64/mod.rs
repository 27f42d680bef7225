//! SSE to SSE4.1, FMA, most of AVX and AVX2, and the scalar bit instructions, with the default rounding mode.

#[rustfmt::skip]
mod avx;
#[rustfmt::skip]
mod double;
#[rustfmt::skip]
mod integer;
#[rustfmt::skip]
mod scalar;
#[rustfmt::skip]
mod single;

pub use self::avx::*;
pub use self::double::*;
pub use self::integer::*;
pub use self::scalar::*;
pub use self::single::*;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct __m128([f32; 4]);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct __m128d([f64; 2]);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct __m128i([i32; 4]);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct __m256([__m128; 2]);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct __m256d([__m128d; 2]);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct __m256i([__m128i; 2]);

// Crates put these types in unions, even where they use no instruction on them.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct __m512([__m128; 4]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct __m512d([__m128d; 4]);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct __m512i([__m128i; 4]);

// The suffixes of the intrinsics that work on each.
type Ps = __m128;
type Pd = __m128d;
type Si = __m128i;

pub const _MM_FROUND_TO_NEAREST_INT: i32 = 0;
pub const _MM_FROUND_TO_NEG_INF: i32 = 1;
pub const _MM_FROUND_TO_POS_INF: i32 = 2;
pub const _MM_FROUND_TO_ZERO: i32 = 3;
pub const _MM_FROUND_CUR_DIRECTION: i32 = 4;
pub const _MM_FROUND_RAISE_EXC: i32 = 0;
pub const _MM_FROUND_NO_EXC: i32 = 8;
pub const _MM_FROUND_NINT: i32 = 0;
pub const _MM_FROUND_FLOOR: i32 = 1;
pub const _MM_FROUND_CEIL: i32 = 2;
pub const _MM_FROUND_TRUNC: i32 = 3;
pub const _MM_FROUND_RINT: i32 = 4;
pub const _MM_FROUND_NEARBYINT: i32 = 12;

pub const _MM_HINT_NTA: i32 = 0;
pub const _MM_HINT_T2: i32 = 1;
pub const _MM_HINT_T1: i32 = 2;
pub const _MM_HINT_T0: i32 = 3;
pub const _MM_HINT_ET1: i32 = 6;
pub const _MM_HINT_ET0: i32 = 7;

pub const fn _MM_SHUFFLE(z: u32, y: u32, x: u32, w: u32) -> i32 {
    (z << 6u32 | y << 4u32 | x << 2u32 | w) as i32
}

/// The lane that the field `at` of a shuffle's mask names.
fn field(mask: i32, at: u32) -> usize {
    (mask >> (2 * at) & 3) as usize
}

fn shuffled<T: Copy>(lanes: [T; 4], mask: i32) -> [T; 4] {
    let lane = |at| lanes[field(mask, at)];
    [lane(0), lane(1), lane(2), lane(3)]
}

/// `b` if the bit `at` of `mask` is set, and otherwise `a`.
fn blend<T>(a: T, b: T, mask: i32, at: usize) -> T {
    if mask >> at & 1 == 0 { a } else { b }
}

/// Rounds as one of the `_MM_FROUND` constants says.
fn round<T>(value: T, mode: i32) -> T {
    use crate::intrinsics::{ceil, floor, round_ties_even, trunc};
    match mode & 7 {
        1 => floor(value),
        2 => ceil(value),
        3 => trunc(value),
        _ => round_ties_even(value),
    }
}
