//! The order in which an array is dropped once a pattern has moved elements out of it.
//!
//! rustc drops an array from first to last, unless its analysis finds that an element may be gone
//! at that point. Then it cuts the array at each element that is moved anywhere, and drops the
//! pieces from last to first. We follow it where that analysis is plain, and refuse elsewhere.

use std::collections::BTreeSet;

use crate::front::intern::DeferredError;

/// What has happened to an array in the code lowered so far.
#[derive(Default)]
pub(super) struct Split {
    /// How many branches and loops are around the array.
    nesting: usize,
    moved: BTreeSet<usize>,
    /// Whether the first move is on every path to the code after it.
    is_certain: bool,
    /// The places that drop it, ahead of the first move and behind it.
    drops_before: u32,
    drops_after: u32,
    /// Whether an element was first moved behind a place that drops the pieces.
    is_cut_late: bool,
}

impl Split {
    pub fn new(nesting: usize) -> Split {
        Split {
            nesting,
            ..Split::default()
        }
    }

    /// Records a move by a pattern, which lies at `nesting` if it cannot fail.
    pub fn record(&mut self, element: usize, nesting: Option<usize>) {
        self.is_certain |= self.moved.is_empty() && nesting == Some(self.nesting);
        self.is_cut_late |= self.moved.insert(element) && self.drops_after > 0;
    }

    /// Records that the whole array is assigned to.
    pub fn refill(&mut self) {
        self.is_certain = false;
    }

    /// The order of the elements for one more place that drops them.
    pub fn next_order(&mut self, length: usize) -> Result<Vec<usize>, DeferredError> {
        let mut order: Vec<usize> = (0..length).collect();
        if self.moved.is_empty() {
            self.drops_before += 1;
            return Ok(order);
        }
        self.drops_after += 1;
        // Early exits share their drops, so one behind the move can change one ahead of it.
        let is_plain = self.drops_before + self.drops_after == 1
            || self.is_certain
                && !self.is_cut_late
                && (self.drops_before == 0 || self.drops_after == 1);
        if !is_plain && length > 1 {
            return Err(DeferredError::device(
                "rustc's order of drops is irregular for an array whose elements are moved out on only some paths",
                "move the whole array to a new variable, and take that apart with a plain `let`",
            ));
        }
        let pieces = order.chunk_by(|a, b| self.stays(a) && self.stays(b));
        order = pieces.rev().flatten().copied().collect();
        Ok(order)
    }

    fn stays(&self, element: &usize) -> bool {
        !self.moved.contains(element)
    }
}
