//! Kernels that call `num-traits`.

use kernel_crates::unit;
use num_traits::{Float, NumCast, PrimInt, ToPrimitive, WrappingMul, Zero};

fn length<T: Float>(a: T, b: T) -> T {
    (a * a + b * b + T::one()).sqrt().max(T::epsilon())
}

fn stir<T: PrimInt + WrappingMul>(a: T) -> T {
    a.rotate_left(7).wrapping_mul(&T::from(77).unwrap()) ^ T::from(a.count_ones()).unwrap()
}

fn generic_float(x: u64) -> u64 {
    length(unit(x), 0.25).to_bits() as u64 ^ length(unit(x) as f64, 3.0).to_bits()
}

fn generic_integer(x: u64) -> u64 {
    stir(x) ^ stir(x as u16) as u64
}

fn casts(x: u64) -> u64 {
    let small: Option<u8> = NumCast::from(unit(x) * 400.0);
    small.unwrap_or(u8::zero()) as u64 + x.to_i32().unwrap_or(9) as u64
}

fn power(x: u64) -> u64 {
    num_traits::pow(x % 9, 5) + num_traits::clamp(x, 10, 1000)
}

kernel_crates::agree!(generic_float, generic_integer, casts, power);
