//! Kernels that call `fixed`.

use fixed::types::{I16F16, U8F8};
use kernel_crates::unit;

fn arithmetic(x: u64) -> u64 {
    let a = I16F16::from_num(unit(x) * 100.0);
    let b = (a * I16F16::PI / 7 + I16F16::from(U8F8::from_bits(x as u16))).sqrt();
    b.to_bits() as u64 ^ u64::from(b.to_num::<f32>().to_bits()) << 32
}

kernel_crates::agree!(arithmetic);
