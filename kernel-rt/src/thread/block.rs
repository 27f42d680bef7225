//! Reductions and scans over a whole block, in the order of its threads, with x fastest.
//!
//! Every thread of the block must make the call, and the block must be whole warps. `combine` must be
//! associative, and need not be commutative. Values are grouped alike on every device.

// The device library links to this file, so it names only what both versions of the crate have.
use crate::bytemuck::Pod;
use crate::prelude::{Slot, block_dim, shared, sync_threads, thread_idx, warp};

const LANES: usize = 32;

/// One place for each warp of the largest block, shared by all calls for this type.
fn totals<T: Pod>() -> &'static [Slot<T>; LANES] {
    shared::<T, LANES>()
}

/// The inclusive scan of a warp's first `count` lanes.
fn scan_lanes<T: Pod>(mut value: T, count: usize, combine: &impl Fn(T, T) -> T) -> T {
    for distance in [1usize, 2, 4, 8, 16] {
        let before = warp::shuffle_up(value, distance);
        if distance <= warp::lane() && warp::lane() < count {
            value = combine(before, value);
        }
    }
    value
}

/// This thread's warp, and how many the block has.
fn place() -> (usize, usize) {
    let (at, size) = (thread_idx(), block_dim());
    let thread = (at.z * size.y + at.y) * size.x + at.x;
    (thread / LANES, size.x * size.y * size.z / LANES)
}

/// The scan within this warp; and, in lane `n`, the total of the warps up to `n`.
fn scan_warps<T: Pod>(value: T, combine: &impl Fn(T, T) -> T) -> (T, T) {
    let ((own, count), totals) = (place(), totals::<T>());
    let within = scan_lanes(value, LANES, combine);
    if warp::lane() == LANES - 1 {
        totals[own].set(within);
    }
    sync_threads();
    let total = totals[warp::lane().min(count - 1)].get();
    // The next call writes the same places.
    sync_threads();
    (within, scan_lanes(total, count, combine))
}

/// Gives every thread all the block's values, combined.
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    warp::shuffle(scan_warps(value, &combine).1, place().1 - 1)
}

/// Gives each thread the values of the block's threads up to and including itself, combined.
pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let ((within, across), own) = (scan_warps(value, &combine), place().0);
    let before = warp::shuffle(across, own.saturating_sub(1));
    if own == 0 {
        within
    } else {
        combine(before, within)
    }
}
