//! Kernels that call `half`, whose two types the device library has its own versions of.

use half::prelude::*;
use kernel_crates::unit;
use num_traits::Float;

fn norm<T: Float>(a: T, b: T) -> T {
    (a * a + b.abs() + T::one()).sqrt()
}

fn generic(x: u64) -> u64 {
    norm(f16::from_f32(unit(x)), f16::NEG_ONE).to_bits().into()
}

fn slices(x: u64) -> u64 {
    let mut halves = [bf16::ZERO; 2];
    halves.convert_from_f32_slice(&[unit(x), unit(x >> 16)]);
    let bits: &[u16] = halves.reinterpret_cast();
    u64::from(bits[0]) << 16 | u64::from(bits[1])
}

kernel_crates::agree!(generic, slices);
