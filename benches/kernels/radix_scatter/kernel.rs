//! The scatter of one pass of a stable radix sort. Each warp ranks its keys with ballots, and the block adds up the warps' counts.
//! `offsets` says where each block's keys with each digit start, by digit and then by block.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 256;
const BITS: u32 = 4;
pub const DIGITS: usize = 1 << BITS;
const WARPS: usize = BLOCK / 32;

#[kernel(always_inline, fma, block = BLOCK)]
pub fn radix_scatter(shift: u32, keys: &[u32], offsets: &[u32], sorted: &[Slot<u32>]) {
    let places = shared::<u32, { WARPS * DIGITS }>();
    let (me, key) = (thread_idx().x, keys[index()]);
    let digit = (key >> shift) as usize % DIGITS;
    if me < places.len() {
        places[me].set(0);
    }
    sync_threads();

    let mut alike = u32::MAX;
    for bit in 0..BITS {
        let is_set = (digit >> bit) & 1 == 1;
        let votes = warp::ballot(is_set);
        alike &= if is_set { votes } else { !votes };
    }
    let rank = (alike & ((1 << warp::lane()) - 1)).count_ones();
    let place = &places[me / 32 * DIGITS + digit];
    if rank == 0 {
        place.set(alike.count_ones());
    }
    sync_threads();

    if me < DIGITS {
        let mut next = offsets[me * grid_dim().x + block_idx().x];
        for warp in 0..WARPS {
            let count = places[warp * DIGITS + me].get();
            places[warp * DIGITS + me].set(next);
            next += count;
        }
    }
    sync_threads();
    sorted[(place.get() + rank) as usize].set(key);
}
