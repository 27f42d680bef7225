//! The order in which an array is dropped after a pattern has moved elements out of it.
//!
//! rustc drops an array from first to last, unless its dataflow analysis finds that an element may
//! have been moved at that point. Then it cuts the array at each element that is moved anywhere in
//! the function, and drops the pieces from last to first. So after `let [_, _, c, _] = array;` the
//! order is 3, 0, 1.
//!
//! There is no such analysis here. This follows rustc where its result is obvious, and refuses the
//! code elsewhere.

use std::collections::BTreeSet;

use crate::front::error::DeferredError;

/// What has happened to an array in the code lowered so far.
#[derive(Default)]
pub struct ArrayMoves {
    /// How many branches and loops are around the array.
    nesting: usize,
    moved: BTreeSet<usize>,
    /// Whether the first move dominates the code after it.
    is_certain: bool,
    /// How many drops of the array have been emitted before the first move, and after it.
    drops_before: u32,
    drops_after: u32,
    /// Whether some element was first moved after a drop of the pieces had been emitted.
    is_cut_late: bool,
}

impl ArrayMoves {
    pub fn new(nesting: usize) -> ArrayMoves {
        ArrayMoves {
            nesting,
            ..ArrayMoves::default()
        }
    }

    /// Records that a pattern moves `element`. `nesting` is the pattern's, if it is irrefutable.
    pub fn record(&mut self, element: usize, nesting: Option<usize>) {
        self.is_certain |= self.moved.is_empty() && nesting == Some(self.nesting);
        self.is_cut_late |= self.moved.insert(element) && self.drops_after > 0;
    }

    /// Records that the whole array is assigned to.
    pub fn refill(&mut self) {
        self.is_certain = false;
    }

    /// Returns the order of the elements for the next drop of the array that is emitted.
    pub fn next_order(&mut self, length: usize) -> Result<Vec<usize>, DeferredError> {
        let mut order: Vec<usize> = (0..length).collect();
        if self.moved.is_empty() {
            self.drops_before += 1;
            return Ok(order);
        }
        self.drops_after += 1;
        // rustc's early exits share their drop code, so an exit after the move can change the order
        // at an exit before it.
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
