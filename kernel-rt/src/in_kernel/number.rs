//! The arithmetic behind atomics and warp reductions.

/// Seals `Atomic` and `WarpNumber`. Its functions take no `self`, so that they never compete with a
/// user's methods.
pub trait Number {
    const __IS_FLOAT: bool;

    /// Integers wrap.
    fn __sum(a: Self, b: Self) -> Self;
    /// Floats skip a NaN, here and in `__max`.
    fn __min(a: Self, b: Self) -> Self;
    fn __max(a: Self, b: Self) -> Self;
}

macro_rules! numbers {
    ($is_float:literal, |$a:ident, $b:ident| $sum:expr; $($T:ty),*) => {$(
        impl Number for $T {
            const __IS_FLOAT: bool = $is_float;
            fn __sum($a: $T, $b: $T) -> $T { $sum }
            fn __min(a: $T, b: $T) -> $T { a.min(b) }
            fn __max(a: $T, b: $T) -> $T { a.max(b) }
        }
    )*};
}

#[cfg_attr(kernel_compiler, wanted_by(Number))]
numbers!(true, |a, b| a + b; f32, f64);
#[cfg_attr(kernel_compiler, wanted_by(Number))]
numbers!(false, |a, b| a.wrapping_add(b); u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
