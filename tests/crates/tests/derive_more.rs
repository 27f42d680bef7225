//! Kernels that call `derive_more`.

use derive_more::{Add, Deref, From, Mul};
use kernel_crates::unit;

#[derive(Clone, Copy, Add, Mul, From, Deref)]
struct Metres(f32);

fn fields_only(x: u64) -> u64 {
    Metres(unit(x)).0.to_bits() as u64
}

fn operators(x: u64) -> u64 {
    ((Metres(unit(x)) + Metres(1.0)) * 2.0).0.to_bits() as u64
}

fn conversions(x: u64) -> u64 {
    Metres::from(unit(x)).to_bits() as u64
}

kernel_crates::agree!(fields_only, operators, conversions);
