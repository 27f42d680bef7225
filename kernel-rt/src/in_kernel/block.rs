//! Reductions and scans over a whole block, in the order of its threads, with x fastest.
//!
//! They cover the threads that are still running, and all of those must make the call. `combine` must
//! be associative and the same for every thread, and need not be commutative.
//! Values are grouped alike on every device.

// The device library links to this file, so it names only what both versions of the crate have.
use crate::bytemuck::Pod;
use crate::prelude::warp::{self, unchecked};
use crate::prelude::{Slot, block_dim, shared, sync_threads, thread_idx};

const LANES: usize = 32;

/// One place for each warp of the largest block, shared by all calls for this type.
fn totals<T: Pod>() -> &'static [Slot<T>; LANES] {
    shared::<T, LANES>()
}

/// The inclusive scan of a warp's first `count` lanes.
fn scan_lanes<T: Pod>(mut value: T, count: usize, combine: &impl Fn(T, T) -> T) -> T {
    for distance in [1usize, 2, 4, 8, 16] {
        let before = unchecked::shuffle_up(value, distance);
        if distance <= warp::lane() && warp::lane() < count {
            value = combine(before, value);
        }
    }
    value
}

/// This thread's place in its block, and the block's threads.
fn place() -> (usize, usize) {
    let (at, size) = (thread_idx(), block_dim());
    let thread = (at.z * size.y + at.y) * size.x + at.x;
    (thread, size.x * size.y * size.z)
}

/// The threads that have a value, in a block of whole warps that are all running.
#[derive(Clone, Copy)]
struct Members {
    /// How many this thread's warp has.
    lanes: usize,
    /// The warps that have any.
    warps: usize,
}

impl Members {
    fn all() -> Members {
        Members {
            lanes: LANES,
            warps: place().1 / LANES,
        }
    }

    fn first(count: usize) -> Members {
        let (thread, threads) = place();
        let count = count.min(threads).max(1);
        Members {
            lanes: count.saturating_sub(thread - thread % LANES).min(LANES),
            warps: count.div_ceil(LANES),
        }
    }
}

/// The scan within this warp; and, in lane `n`, the total of the warps up to `n`.
fn scan_warps<T: Pod>(members: Members, value: T, combine: &impl Fn(T, T) -> T) -> (T, T) {
    let (Members { lanes, warps }, totals) = (members, totals::<T>());
    let within = scan_lanes(value, lanes, combine);
    if warp::lane() + 1 == lanes {
        totals[place().0 / LANES].set(within);
    }
    sync_threads();
    let total = totals[warp::lane().min(warps - 1)].get();
    // The next call writes the same places.
    sync_threads();
    (within, scan_lanes(total, warps, combine))
}

fn reduce_members<T: Pod>(members: Members, value: T, combine: impl Fn(T, T) -> T) -> T {
    let across = scan_warps(members, value, &combine).1;
    warp::uniform_in_block(unchecked::shuffle(across, members.warps - 1))
}

fn scan_members<T: Pod>(members: Members, value: T, combine: impl Fn(T, T) -> T) -> T {
    let ((within, across), own) = (scan_warps(members, value, &combine), place().0 / LANES);
    let before = unchecked::shuffle(across, own.saturating_sub(1));
    if own == 0 || warp::lane() >= members.lanes {
        within
    } else {
        combine(before, within)
    }
}

/// The threads that have a value, in a block from which some are missing.
#[derive(Clone, Copy)]
struct Survivors {
    /// A bit for each lane of this thread's warp.
    lanes: u32,
    /// A bit for each warp that has any.
    warps: u32,
}

impl Survivors {
    /// The running threads among the first `count`, or `None` if no thread of the block is missing.
    fn first(count: usize) -> Option<Survivors> {
        if warp::is_known_whole_block() {
            return None;
        }
        let (thread, threads) = place();
        let (running, lanes) = (warp::running(), warp::ballot(thread < count.max(1)));
        let [with_value, whole] = shared::<u32, 2>();
        let leads = warp::lane() == running.trailing_zeros() as usize;
        // Any warp may be the only one left, so each clears the masks.
        if leads {
            with_value.store(0);
            whole.store(0);
        }
        sync_threads();
        if leads {
            with_value.fetch_or(u32::from(lanes != 0) << (thread / LANES));
            whole.fetch_or(u32::from(running == u32::MAX) << (thread / LANES));
        }
        sync_threads();
        let warps = with_value.get();
        let is_whole = whole.get().count_ones() as usize * LANES == threads;
        (!is_whole).then_some(Survivors { lanes, warps })
    }

    fn has_own_lane(self) -> bool {
        self.lanes >> warp::lane() & 1 == 1
    }

    /// The scan within this warp, and the total of the warps in the mask `wanted`.
    fn scan_warps<T: Pod>(
        self,
        wanted: u32,
        mut value: T,
        combine: &impl Fn(T, T) -> T,
    ) -> (T, Option<T>) {
        let (lane, totals) = (warp::lane() as u32, totals::<T>());
        // The lane that is 1, then 2, 4, 8 and 16 survivors back, or this one if there is none.
        let earlier = self.lanes & !(u32::MAX << lane);
        let mut source = earlier
            .checked_ilog2()
            .filter(|_| self.has_own_lane())
            .unwrap_or(lane);
        for _ in 0..5u32 {
            let before = unchecked::shuffle(value, source as usize);
            let further = unchecked::shuffle(source, source as usize);
            if source != lane {
                value = combine(before, value);
            }
            source = if further == source { lane } else { further };
        }
        if self.lanes >> lane == 1 {
            totals[place().0 / LANES].set(value);
        }
        sync_threads();
        let (mut warps, mut total) = (self.warps & wanted, None);
        while warps != 0 {
            let next = totals[warps.trailing_zeros() as usize % LANES].get();
            total = Some(total.map_or(next, |total| combine(total, next)));
            warps &= warps.wrapping_sub(1);
        }
        // The next call writes the same places.
        sync_threads();
        (value, total)
    }

    fn reduce<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.scan_warps(u32::MAX, value, &combine)
            .1
            .unwrap_or(value)
    }

    fn scan<T: Pod>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let earlier = !(u32::MAX << (place().0 / LANES));
        match self.scan_warps(earlier, value, &combine) {
            (within, Some(before)) if self.has_own_lane() => combine(before, within),
            (within, _) => within,
        }
    }
}

/// Gives every thread all the block's values, combined.
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    match Survivors::first(usize::MAX) {
        None => reduce_members(Members::all(), value, combine),
        Some(survivors) => warp::uniform_in_block(survivors.reduce(value, combine)),
    }
}

/// Gives each thread the values of the block's threads up to and including itself, combined.
pub fn scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    match Survivors::first(usize::MAX) {
        None => scan_members(Members::all(), value, combine),
        Some(survivors) => survivors.scan(value, combine),
    }
}

/// As [`reduce`], over the first `count` threads and at least one. All threads give the same `count`,
/// and the other values never reach `combine`. If all of those have ended, each thread gets its own value.
pub fn reduce_first<T: Pod>(count: usize, value: T, combine: impl Fn(T, T) -> T) -> T {
    match Survivors::first(count) {
        None => reduce_members(Members::first(count), value, combine),
        Some(survivors) => survivors.reduce(value, combine),
    }
}

/// As [`scan`], over the same threads as [`reduce_first`]. The others get their own value back.
pub fn scan_first<T: Pod>(count: usize, value: T, combine: impl Fn(T, T) -> T) -> T {
    match Survivors::first(count) {
        None => scan_members(Members::first(count), value, combine),
        Some(survivors) => survivors.scan(value, combine),
    }
}
