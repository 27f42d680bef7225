//! Kernels that call `bytemuck`, of which the device library has a few items of its own.

use bytemuck::{CheckedBitPattern, Contiguous, NoUninit, Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pair {
    low: u16,
    high: [u8; 2],
}

#[derive(CheckedBitPattern, Clone, Contiguous, Copy, NoUninit)]
#[repr(u8)]
enum Side {
    Left,
    #[expect(dead_code)]
    Right,
}

/// Its method takes a reference, so that of `Contiguous` comes first.
#[expect(dead_code)]
trait Quantise {
    fn into_integer(&self) -> u32 {
        0
    }
}

impl Quantise for u32 {}

fn slices(x: u64) -> u64 {
    let words = [x, !x];
    let pairs: &[Pair] = bytemuck::cast_slice(&words);
    let unaligned: u32 = kernel_rt::bytemuck::pod_read_unaligned(&bytemuck::bytes_of(&x)[1..5]);
    u64::from(pairs[x as usize % 4].low) + u64::from(unaligned) + u64::from(Pair::zeroed().high[1])
}

fn through_a_glob(x: u64) -> u64 {
    use bytemuck::*;
    let halves: &[u32; 2] = cast_ref(&x);
    u64::from(cast::<u32, Pair>(halves[1]).low)
}

fn other_derives(x: u64) -> u64 {
    let side = Side::from_integer(x as u8 % 4).unwrap_or(Side::Left);
    let is_truth = bytemuck::checked::try_cast::<u8, bool>(x as u8 % 3).is_ok();
    let is_side = bytemuck::checked::try_cast::<u8, Side>(x as u8 % 5).is_ok();
    side as u64 + 2 * u64::from(is_truth) + 4 * u64::from(is_side)
}

fn foreign_method_comes_first(x: u64) -> u64 {
    (x as u32).into_integer().into()
}

kernel_crates::agree!(
    slices,
    through_a_glob,
    other_derives,
    foreign_method_comes_first
);
