//! The first pass of a prefix sum: each block scans its own numbers, four to a thread, and records their total.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 256;
pub const ITEMS: usize = 4;

#[kernel(always_inline, fma, block = BLOCK)]
pub fn prefix_scan(x: &[[u32; ITEMS]], sums: &mut [u32; ITEMS], totals: &[Slot<u32>]) {
    let mut items = x[index()];
    for i in 1..ITEMS {
        items[i] += items[i - 1];
    }
    let own = items[ITEMS - 1];
    let through_me = block::scan(own, |a, b| a + b);
    *sums = items.map(|sum| sum + (through_me - own));
    if thread_idx().x == BLOCK - 1 {
        totals[block_idx().x].set(through_me);
    }
}
