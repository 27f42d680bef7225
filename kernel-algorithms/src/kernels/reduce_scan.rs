//! Kernels in which each block takes `per_block` consecutive elements, a tile at a time.

use kernel_rt::bytemuck::Pod;
use kernel_rt::prelude::*;

use super::tile::{THREADS, Tile, for_each_tile};
use crate::Combine;

/// The kernel of [`reduce()`](crate::reduce()), and the first pass of a scan. It writes each block's total.
#[kernel(export, always_inline, block = THREADS)]
pub fn reduce<T: Pod, Operator: Combine<T>>(
    operator: Operator,
    input: &[T],
    per_block: usize,
    totals: &[Slot<T>],
) {
    let mut carry = None;
    for_each_tile(input, per_block, |_, elements| {
        carry = Some(Tile::load(elements).reduce(carry, &operator));
    });
    if let (0, Some(total)) = (thread_idx().x, carry) {
        totals[block_idx().x].set(total);
    }
}

/// The kernel of [`scan()`](crate::scan()). The first block starts from `first`, and block `n` from
/// `carries[n - 1]`, which is the total of everything before it.
#[kernel(export, always_inline, block = THREADS)]
pub fn scan<T: Pod, Operator: Combine<T>>(
    operator: Operator,
    input: &[T],
    per_block: usize,
    first: Option<T>,
    carries: &[T],
    output: &[Slot<T>],
) {
    let mut carry = (block_idx().x.checked_sub(1)).map_or(first, |before| Some(carries[before]));
    for_each_tile(input, per_block, |start, elements| {
        let tile = Tile::load(elements);
        carry = Some(tile.scan(carry, &operator));
        tile.store(&output[start..]);
    });
}
