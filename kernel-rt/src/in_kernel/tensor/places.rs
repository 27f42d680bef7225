//! Where each element of a matrix is: in which lane, and at which index of memory.
//!
//! A matrix is four quarters of 8 x 8: top left, bottom left, top right and bottom right. A lane holds
//! two neighbours of each, and four lanes in a row hold a line of it. This is what `mma.sync` takes,
//! and what `ldmatrix` gives.

use super::intrinsics::is_whole_warp;
use crate::prelude::{arch, warp};

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A line of neighbours in memory is a row.
    RowMajor,
    /// A line is a column.
    ColumnMajor,
}

impl Layout {
    /// Turns a row and a column into a line and a distance along it, or back.
    pub(super) fn turn(self, (row, column): (usize, usize)) -> (usize, usize) {
        match self {
            Layout::RowMajor => (row, column),
            Layout::ColumnMajor => (column, row),
        }
    }
}

/// The first row and column of a quarter.
pub(super) fn corner(quarter: usize) -> (usize, usize) {
    (quarter % 2 * 8, quarter / 2 * 8)
}

/// The row and column of a lane's `element`, when its pairs lie along the lines of `pairs`.
pub(super) fn position(pairs: Layout, lane: usize, element: usize) -> (usize, usize) {
    let (top, left) = corner(element / 2);
    let (row, column) = pairs.turn((lane / 4, lane % 4 * 2 + element % 2));
    (top + row, left + column)
}

/// An index that overflows wraps in every profile. It is checked like any other.
pub(super) fn strided(start: usize, stride: usize, line: usize, along: usize) -> usize {
    (line.wrapping_mul(stride)).wrapping_add(start.wrapping_add(along))
}

/// Checks that `count` elements from `at` are aligned to their whole size. The two halves of that are
/// tested apart, as one is the same in every turn of a loop and the other can often be proved.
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
pub(super) fn run<T>(memory: &[T], at: usize, count: usize) -> *const T {
    check_alignment(memory, at, count);
    let len = memory.len();
    // Both sides are multiples of `count`, so one test covers the whole run.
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
    let is_whole = match arch() {
        0 => warp::ballot(true) == u32::MAX,
        _ => is_whole_warp(),
    };
    assert!(is_whole, "only part of a warp reached a matrix operation");
}
