//! The elements that a block holds in shared memory at once.
//!
//! Loads and stores use a striped arrangement, in which consecutive threads move consecutive elements,
//! so that global accesses coalesce. The computation uses a blocked arrangement, in which each thread
//! has a *segment* of consecutive elements, so that the operator sees them in order.

use std::ops::Range;

use kernel_rt::bytemuck::Pod;
use kernel_rt::prelude::*;

use crate::Combine;

/// The threads in a block.
pub const THREADS: usize = 256;

/// The length of one thread's segment. It is at most 64 bytes where the type allows, and odd, which
/// avoids bank conflicts.
const fn segment_len<T>() -> usize {
    match size_of::<T>() {
        0..=4 => 15,
        5..=8 => 7,
        9..=20 => 3,
        _ => 1,
    }
}

/// The elements in a full tile.
pub const fn tile_len<T>() -> usize {
    THREADS * segment_len::<T>()
}

/// Calls `visit` with the start and the elements of each tile in this block's part of `input`.
pub fn for_each_tile<T>(input: &[T], per_block: usize, mut visit: impl FnMut(usize, &[T])) {
    let mut start = block_idx().x * per_block;
    let mut rest = &input[start..];
    rest = &rest[..rest.len().min(per_block)];
    // Full tiles get their own copy of the code, in which the length is a constant.
    while rest.len() >= tile_len::<T>() {
        visit(start, &rest[..tile_len::<T>()]);
        (start, rest) = (start + tile_len::<T>(), &rest[tile_len::<T>()..]);
    }
    if !rest.is_empty() {
        visit(start, rest);
    }
}

/// A tile of at least one element. All threads of the block must call each method together.
pub struct Tile<T: Pod>(&'static [Slot<T>]);

impl<T: Pod> Tile<T> {
    /// Loads a tile. No thread may still be reading the previous one, except in [`Tile::store`], where
    /// each thread reads only the elements that it overwrites here.
    pub fn load(input: &[T]) -> Tile<T> {
        const { assert!(size_of::<T>() > 0, "an element of no size has no total") };
        let tile = Tile(&dynamic_shared::<T>()[..input.len()]);
        tile.for_each_striped(|at| tile.0[at].set(input[at]));
        sync_threads();
        tile
    }

    pub fn store(&self, output: &[Slot<T>]) {
        let output = &output[..self.0.len()];
        self.for_each_striped(|at| output[at].set(self.0[at].get()));
    }

    fn for_each_striped(&self, mut visit: impl FnMut(usize)) {
        for row in 0..segment_len::<T>() {
            let at = row * THREADS + thread_idx().x;
            if at < self.0.len() {
                visit(at);
            }
        }
    }

    /// This thread's segment, which is empty past the tile's end.
    fn segment(&self) -> Range<usize> {
        let start = thread_idx().x * segment_len::<T>();
        start..self.0.len().min(start + segment_len::<T>())
    }

    fn active_threads(&self) -> usize {
        self.0.len().div_ceil(segment_len::<T>())
    }

    /// Scans `range`, a part of one segment, starting from `before`. It passes each running total to
    /// `visit`, and returns the last.
    fn fold(
        &self,
        range: Range<usize>,
        before: Option<T>,
        operator: &impl Combine<T>,
        mut visit: impl FnMut(usize, T),
    ) -> T {
        if range.is_empty() {
            return T::zeroed();
        }
        let first = self.0[range.start].get();
        let mut total = before.map_or(first, |before| operator.combine(before, first));
        visit(range.start, total);
        for step in 1..segment_len::<T>() {
            let at = range.start + step;
            if at < range.end {
                total = operator.combine(total, self.0[at].get());
                visit(at, total);
            }
        }
        total
    }

    /// The total of this thread's segment. The first thread's includes `carry`.
    fn segment_total(&self, carry: Option<T>, operator: &impl Combine<T>) -> T {
        let before = carry.filter(|_| thread_idx().x == 0);
        self.fold(self.segment(), before, operator, |_, _| ())
    }

    /// The total of `carry` and the elements.
    pub fn reduce(&self, carry: Option<T>, operator: &impl Combine<T>) -> T {
        let own = self.segment_total(carry, operator);
        block::reduce_first(self.active_threads(), own, |a, b| operator.combine(a, b))
    }

    /// Replaces each element by the total of `carry` and the elements up to it, and returns the last.
    pub fn scan(&self, carry: Option<T>, operator: &impl Combine<T>) -> T {
        let (segment, own) = (self.segment(), self.segment_total(carry, operator));
        let last = block::scan_first(self.active_threads(), own, |a, b| operator.combine(a, b));
        if !segment.is_empty() {
            self.0[segment.end - 1].set(last);
        }
        sync_threads();
        if !segment.is_empty() {
            let before = (segment.start.checked_sub(1)).map_or(carry, |at| Some(self.0[at].get()));
            let write = |at: usize, total| self.0[at].set(total);
            self.fold(segment.start..segment.end - 1, before, operator, write);
        }
        let total = self.0[self.0.len() - 1].get();
        sync_threads();
        total
    }
}
