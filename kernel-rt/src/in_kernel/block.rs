//! Reductions and scans over a whole block, in the order of its threads, with x varying fastest.
//!
//! They cover the threads that are still running, and all of those must make the call. `combine` must
//! be associative and the same for every thread, and need not be commutative.
//! Values are grouped in the same way on every device.

// Each warp scans its own lanes with shuffles, and its last lane puts the warp's total in shared
// memory. After a barrier, every warp combines those totals. `Dense` does this when all threads are
// running, and `Sparse` is the slower version for a block in which some are missing.

use super::primitives::{
    self, MAX_BLOCK_THREADS, block_dim, shared, sync_threads, thread_idx, uniform_in_block,
};
use super::slot::Slot;
use super::warp::{self, LANES};
use crate::bytemuck::Pod;

/// The number of warps in the largest block.
pub(super) const MAX_WARPS: usize = MAX_BLOCK_THREADS as usize / LANES;

/// This thread's linear index in its block.
pub(super) fn thread_rank() -> usize {
    thread_idx().flatten(block_dim())
}

/// Shared memory for each warp's total. All calls for one type use the same array.
fn totals<T: Pod>() -> &'static [Slot<T>; MAX_WARPS] {
    shared::<T, MAX_WARPS>()
}

/// The inclusive Hillis-Steele scan of a warp's first `count` lanes.
fn scan_lanes<T: Pod>(mut value: T, count: usize, combine: &impl Fn(T, T) -> T) -> T {
    for distance in [1usize, 2, 4, 8, 16] {
        let before = primitives::shuffle_up(value, distance);
        if distance <= warp::lane() && warp::lane() < count {
            value = combine(before, value);
        }
    }
    value
}

/// The threads that take part, when the block is whole warps that are all running. They are a prefix
/// of the block.
#[derive(Clone, Copy)]
struct Dense {
    /// How many of them are in this thread's warp.
    lanes: usize,
    /// How many warps have any of them.
    warps: usize,
}

impl Dense {
    fn all() -> Dense {
        Dense {
            lanes: LANES,
            warps: block_dim().product() / LANES,
        }
    }

    fn first(count: usize) -> Dense {
        let (thread, threads) = (thread_rank(), block_dim().product());
        let count = count.min(threads).max(1);
        Dense {
            lanes: count.saturating_sub(thread - thread % LANES).min(LANES),
            warps: count.div_ceil(LANES),
        }
    }

    /// Returns the scan within this warp and, in lane `n`, the total of warps 0 to `n`.
    fn scan_warps<T: Pod>(self, value: T, combine: &impl Fn(T, T) -> T) -> (T, T) {
        let (Dense { lanes, warps }, totals) = (self, totals::<T>());
        let within = scan_lanes(value, lanes, combine);
        if warp::lane() + 1 == lanes {
            totals[thread_rank() / LANES].set(within);
        }
        sync_threads();
        let total = totals[warp::lane().min(warps - 1)].get();
        // The next call overwrites the totals.
        sync_threads();
        (within, scan_lanes(total, warps, combine))
    }

    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let across = self.scan_warps(value, &combine).1;
        uniform_in_block(primitives::shuffle(across, self.warps - 1))
    }

    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let ((within, across), own) = (self.scan_warps(value, &combine), thread_rank() / LANES);
        let before = primitives::shuffle(across, own.saturating_sub(1));
        if own == 0 || warp::lane() >= self.lanes {
            within
        } else {
            combine(before, within)
        }
    }
}

/// The threads that take part, when some of the block have ended or its last warp is partial.
#[derive(Clone, Copy)]
struct Sparse {
    /// A bit for each of them in this thread's warp.
    lanes: u32,
    /// A bit for each warp that has any of them.
    warps: u32,
}

impl Sparse {
    /// The running threads among the first `count`, or `None` if no thread of the block is missing.
    fn first(count: usize) -> Option<Sparse> {
        if primitives::is_known_whole_block() {
            return None;
        }
        let (thread, threads) = (thread_rank(), block_dim().product());
        let (running, lanes) = (warp::running(), warp::ballot(thread < count.max(1)));
        let [with_value, whole] = shared::<u32, 2>();
        let is_leader = warp::lane() == running.trailing_zeros() as usize;
        // Any warp may be the only one left, so each clears the masks.
        if is_leader {
            with_value.store(0);
            whole.store(0);
        }
        sync_threads();
        if is_leader {
            with_value.fetch_or(u32::from(lanes != 0) << (thread / LANES));
            whole.fetch_or(u32::from(running == u32::MAX) << (thread / LANES));
        }
        sync_threads();
        let warps = with_value.get();
        let is_whole = whole.get().count_ones() as usize * LANES == threads;
        (!is_whole).then_some(Sparse { lanes, warps })
    }

    fn has_own_lane(self) -> bool {
        self.lanes >> warp::lane() & 1 == 1
    }

    /// Returns the scan within this warp, and the total of the warps in the mask `wanted`.
    fn scan_warps<T: Pod>(
        self,
        wanted: u32,
        mut value: T,
        combine: &impl Fn(T, T) -> T,
    ) -> (T, Option<T>) {
        let (lane, totals) = (warp::lane() as u32, totals::<T>());
        // This is pointer jumping. `source` is the active lane that is 1, then 2, 4, 8 and 16 active
        // lanes before this one, or this lane if there is none.
        let earlier = self.lanes & !(u32::MAX << lane);
        let mut source = earlier
            .checked_ilog2()
            .filter(|_| self.has_own_lane())
            .unwrap_or(lane);
        for _ in 0..5u32 {
            let before = primitives::shuffle(value, source as usize);
            let further = primitives::shuffle(source, source as usize);
            if source != lane {
                value = combine(before, value);
            }
            source = if further == source { lane } else { further };
        }
        if self.lanes >> lane == 1 {
            totals[thread_rank() / LANES].set(value);
        }
        sync_threads();
        let (mut warps, mut total) = (self.warps & wanted, None);
        while warps != 0 {
            let next = totals[warps.trailing_zeros() as usize % LANES].get();
            total = Some(total.map_or(next, |total| combine(total, next)));
            warps &= warps.wrapping_sub(1);
        }
        // The next call overwrites the totals.
        sync_threads();
        (value, total)
    }

    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.scan_warps(u32::MAX, value, &combine)
            .1
            .unwrap_or(value)
    }

    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let earlier = !(u32::MAX << (thread_rank() / LANES));
        match self.scan_warps(earlier, value, &combine) {
            (within, Some(before)) if self.has_own_lane() => combine(before, within),
            (within, _) => within,
        }
    }
}

/// Combines all the block's values, and returns the result to every thread.
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    match Sparse::first(usize::MAX) {
        None => Dense::all().reduce(value, combine),
        Some(sparse) => uniform_in_block(sparse.reduce(value, combine)),
    }
}

/// An inclusive scan: combines the values of the block's threads up to and including this one.
pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    match Sparse::first(usize::MAX) {
        None => Dense::all().scan(value, combine),
        Some(sparse) => sparse.scan(value, combine),
    }
}

/// As [`reduce`], over the first `count` threads and at least one. All threads pass the same `count`,
/// and the other values never reach `combine`. If all of those have ended, each thread gets its own value.
pub fn reduce_first<T: Pod>(count: usize, value: T, combine: impl Fn(T, T) -> T) -> T {
    match Sparse::first(count) {
        None => Dense::first(count).reduce(value, combine),
        Some(sparse) => sparse.reduce(value, combine),
    }
}

/// As [`scan`], over the same threads as [`reduce_first`]. The others get their own value back.
pub fn scan_first<T: Pod>(count: usize, value: T, combine: impl Fn(T, T) -> T) -> T {
    match Sparse::first(count) {
        None => Dense::first(count).scan(value, combine),
        Some(sparse) => sparse.scan(value, combine),
    }
}
