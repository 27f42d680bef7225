//! Where each element of a matrix is: in which lane, and at which index of memory.
//!
//! A matrix is four tiles of 8 x 8, in the order top left, bottom left, top right, bottom right. Each
//! lane holds two adjacent elements of each tile, and four consecutive lanes hold one line of it. This
//! is the fragment layout that `mma.sync` takes and `ldmatrix` produces.

use crate::in_kernel::primitives::{has_hardware_warps, is_whole_warp};
use crate::in_kernel::warp;

/// How a matrix is laid out in memory. A *line* is a sequence of elements that are adjacent there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A line is a row.
    RowMajor,
    /// A line is a column.
    ColumnMajor,
}

impl Layout {
    /// Converts a row and a column to a line and an offset along it. It is its own inverse.
    pub(super) fn orient(self, (row, column): (usize, usize)) -> (usize, usize) {
        match self {
            Layout::RowMajor => (row, column),
            Layout::ColumnMajor => (column, row),
        }
    }
}

/// The first row and column of a tile.
pub(super) fn tile_origin(tile: usize) -> (usize, usize) {
    (tile % 2 * 8, tile / 2 * 8)
}

/// The row and column of a lane's `element`, when its pairs lie along the lines of `pairs`.
pub(super) fn position(pairs: Layout, lane: usize, element: usize) -> (usize, usize) {
    let (top, left) = tile_origin(element / 2);
    let (row, column) = pairs.orient((lane / 4, lane % 4 * 2 + element % 2));
    (top + row, left + column)
}

/// The index of an element of a strided matrix. It wraps in every profile, and is bounds-checked later.
pub(super) fn strided(start: usize, stride: usize, line: usize, along: usize) -> usize {
    (line.wrapping_mul(stride)).wrapping_add(start.wrapping_add(along))
}

/// Checks that `count` elements from `at` are aligned to their whole size. The slice and the index
/// are checked separately, as the first check is loop-invariant and the second can often be proved.
#[track_caller]
pub(super) fn check_alignment<T>(memory: &[T], at: usize, count: usize) {
    let bytes = count * size_of::<T>();
    assert!(
        (memory.as_ptr() as usize).is_multiple_of(bytes) | memory.is_empty(),
        "the slice does not start at a multiple of {bytes} bytes"
    );
    assert!(
        at.is_multiple_of(count),
        "the index {at} is not a multiple of {count}"
    );
}

/// The address of `count` elements from `at`, which are in bounds and aligned to their whole size.
#[track_caller]
pub(super) fn aligned_span<T>(memory: &[T], at: usize, count: usize) -> *const T {
    check_alignment(memory, at, count);
    let len = memory.len();
    // Both sides are multiples of `count`, so one comparison covers them all.
    assert!(
        at < len - len % count,
        "index out of bounds: the len is {len} but {count} elements start at {at}"
    );
    // SAFETY: the index is in bounds.
    unsafe { memory.as_ptr().add(at) }
}

/// PTX leaves a matrix instruction undefined unless all 32 lanes run it.
#[track_caller]
pub(super) fn require_whole_warp() {
    let is_whole = match has_hardware_warps() {
        false => warp::ballot(true) == u32::MAX,
        true => is_whole_warp(),
    };
    assert!(is_whole, "only part of a warp reached a matrix operation");
}
