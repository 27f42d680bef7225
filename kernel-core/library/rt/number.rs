//! The arithmetic behind atomics and warp reductions.

use core::intrinsics;

pub trait Number {
    const __IS_FLOAT: bool = false;

    fn __sum(a: Self, b: Self) -> Self;
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Number for T {
    fn __sum(a: T, b: T) -> T {
        intrinsics::wrapping_add(a, b)
    }
}

#[each(T in [f32, f64])]
impl Number for T {
    const __IS_FLOAT: bool = true;

    fn __sum(a: T, b: T) -> T {
        a + b
    }
}

/// The integer with a number's bits.
pub trait Word: Sized {
    type Bits: Copy + PartialEq;
}

#[each((T, Bits) in [(u32, u32), (i32, u32), (f32, u32), (u64, u64), (i64, u64), (usize, u64), (isize, u64), (f64, u64)])]
impl Word for T {
    type Bits = Bits;
}
