//! Kernels that call `arrayvec`.

use arrayvec::{ArrayString, ArrayVec};

fn vector(x: u64) -> u64 {
    let mut odd: ArrayVec<u8, 8> = x
        .to_le_bytes()
        .into_iter()
        .filter(|byte| byte % 2 == 1)
        .collect();
    odd.sort_unstable();
    odd.retain(|byte| *byte > 20);
    let _ = odd.try_insert(0, 7);
    odd.drain(..).fold(0, |sum, byte| sum * 3 + u64::from(byte))
}

fn text(x: u64) -> u64 {
    use std::fmt::Write;
    let mut text = ArrayString::<32>::new();
    write!(text, "{:>6}:{:x}", x % 1000, x as u16).unwrap();
    text.bytes()
        .fold(0u64, |sum, byte| sum.wrapping_mul(31) + u64::from(byte))
}

kernel_crates::agree!(vector, text);
