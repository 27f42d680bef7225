//! A block merge sort: stable, with O(n log n) comparisons and swaps at worst, and O(1) memory.
//!
//! 1. The first occurrences of about 2√n distinct values, the *keys*, move to the front. No two are equal, so their
//!    order can be lost and found again. Half are *tags*, and half are a *buffer*.
//! 2. A bottom-up merge sort orders the rest. To merge runs A and B, it cuts them into blocks as long as the buffer,
//!    and takes the blocks in the order of their first elements. Each is merged with what earlier ones left pending:
//!
//!    ```text
//!    A = [1 2 6] [7 8 12]    B = [3 4 9] [10 11 13]
//!
//!    block taken   now final   pending
//!    [1 2 6]                   1 2 6
//!    [3 4 9]       1 2 3 4 6   9
//!    [7 8 12]      7 8 9       12
//!    [10 11 13]    10 11 12    13
//!    ```
//!
//!    Making room for B's blocks permutes A's. Each of those has a tag that moves with it and records its order.
//! 3. The keys are sorted, and merged back ahead of their equals.
//!
//! With only k distinct values there may be too few keys for that. A merge of m elements then uses blocks of about
//! m / k, which do not fit in the buffer, and merges them by rotations. Each rotation passes a distinct value or
//! ends a block, so there are O(k) of them, and the merge still takes O(m) swaps.

use super::insertion_sort;
use crate::slice::{element, exchange, subslice};

/// Up to this length an insertion sort is as fast.
pub(super) const BREAK_EVEN: usize = 48;
/// The length of the runs that merging starts from.
const FIRST_RUN: usize = 8;

/// Which run something comes from. Of equal elements, A's go first.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    A,
    B,
}

/// Elements of one run, from `start` up to the next block, that later blocks may still come between.
#[derive(Clone, Copy)]
struct Pending {
    start: usize,
    from: Run,
}

/// The tags are `slice[..tags]`, and the buffer is as many elements after them.
struct Merger<'a, T, F> {
    slice: &'a [T],
    less: &'a mut F,
    tags: usize,
}

pub(super) fn block_merge_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    let len = slice.len();
    let mut merger = Merger {
        slice,
        less,
        tags: 0,
    };
    // Twice the least power of two whose square is `len` or more.
    let keys = merger.collect_keys(2usize << ((len - 1).ilog2() / 2 + 1));
    if keys == 1 {
        return;
    }
    merger.tags = keys / 2;
    for start in (keys..len).step_by(FIRST_RUN) {
        insertion_sort(
            &*subslice(slice, start, FIRST_RUN.min(len - start)),
            merger.less,
        );
    }
    let mut width = FIRST_RUN;
    while width < len - keys {
        for mid in (keys + width..len).step_by(2 * width) {
            if merger.is_less(mid, mid - 1) {
                merger.merge_runs(mid - width, mid, len.min(mid + width));
            }
        }
        width *= 2;
    }
    insertion_sort(&*subslice(slice, 0, keys), merger.less);
    let front = Pending {
        start: 0,
        from: Run::A,
    };
    merger.merge_by_rotations(front, keys, len);
}

impl<T, F: FnMut(&T, &T) -> bool> Merger<'_, T, F> {
    fn is_less(&mut self, a: usize, b: usize) -> bool {
        (self.less)(&*element(self.slice, a), &*element(self.slice, b))
    }

    /// Whether the element at `left`, which is `from` one run, belongs before the other run's at `right`.
    fn precedes(&mut self, left: usize, from: Run, right: usize) -> bool {
        let is_a = from == Run::A;
        let (a, b) = if is_a { (left, right) } else { (right, left) };
        self.is_less(b, a) != is_a
    }

    fn swap(&self, a: usize, b: usize) {
        exchange(element(self.slice, a), element(self.slice, b))
    }

    fn swap_blocks(&self, a: usize, b: usize, len: usize) {
        for i in 0..len {
            self.swap(a + i, b + i);
        }
    }

    /// Puts `mid..end` before `start..mid`.
    fn rotate(&self, mut start: usize, mut mid: usize, end: usize) {
        let mut next = mid;
        while start < mid && mid < end {
            self.swap(start, next);
            (start, next) = (start + 1, next + 1);
            if next == end {
                next = mid;
            } else if start == mid {
                mid = next;
            }
        }
    }

    /// Moves up to `wanted` keys to the front, in order, and counts them. The other elements keep their order.
    fn collect_keys(&mut self, wanted: usize) -> usize {
        // The keys so far travel along the slice, so that each other element is passed only once.
        let (mut first, mut count, mut next) = (0usize, 1usize, 1usize);
        while count < wanted && next < self.slice.len() {
            let (mut low, mut high) = (0usize, count);
            while low < high {
                let probe = (low + high) / 2;
                if self.is_less(first + probe, next) {
                    low = probe + 1;
                } else {
                    high = probe;
                }
            }
            if low == count || self.is_less(next, first + low) {
                self.rotate(first, first + count, next);
                first = next - count;
                self.rotate(first + low, next, next + 1);
                count += 1;
            }
            next += 1;
        }
        self.rotate(0, first, first + count);
        count
    }

    /// Merges A, which is `start..mid`, with B, which is `mid..end`. It leaves the tags in order, as it found them.
    fn merge_runs(&mut self, start: usize, mid: usize, end: usize) {
        let block = self.tags.max((mid - start).div_ceil(self.tags));
        // A's first block may be short, and is pending from the outset. The rest are `a..b`, with the tags
        // `tag..tag_end`. B's blocks are `b..end`, and the last may be short.
        let (mut tag, tag_end) = (0usize, (mid - start - 1) / block);
        let (mut a, mut b) = (mid - tag_end * block, mid);
        let mut pending = Pending {
            start,
            from: Run::A,
        };
        // How many blocks lie between `a` and the next of A's in order.
        let mut least = 0usize;
        while a < end {
            let (from, len) = if a < b && (b == end || !self.is_less(b, a + least * block)) {
                self.swap_blocks(a, a + least * block, if least == 0 { 0 } else { block });
                self.swap(tag, tag + least);
                (tag, least) = (tag + 1, 0);
                for other in 1..tag_end - tag {
                    if self.is_less(tag + other, tag + least) {
                        least = other;
                    }
                }
                (Run::A, block)
            } else {
                let len = block.min(end - b);
                if a < b && len == block {
                    // A's frontmost block goes behind the others.
                    self.swap_blocks(a, b, block);
                    self.rotate(tag, tag + 1, tag_end);
                    least = if least == 0 { tag_end - tag } else { least } - 1;
                } else {
                    self.rotate(a, b, b + len);
                }
                b += len;
                (Run::B, len)
            };
            pending = if from == pending.from {
                Pending { start: a, from }
            } else if a - pending.start <= self.tags {
                self.merge_by_buffer(pending, a, a + len)
            } else {
                self.merge_by_rotations(pending, a, a + len)
            };
            a += len;
        }
    }

    /// Merges `left` with the other run's `mid..end` until one of them is used up, and returns the rest of the other.
    fn merge_by_buffer(&mut self, left: Pending, mid: usize, end: usize) -> Pending {
        let (mut out, mut held, mut right) = (left.start, self.tags, mid);
        self.swap_blocks(out, held, mid - out);
        // The buffer's own elements fill `out..right`, one for each element of `left` that it still holds.
        while out < right && right < end {
            let is_left = self.precedes(held, left.from, right);
            self.swap(out, if is_left { held } else { right });
            (out, held, right) = (out + 1, held + is_left as usize, right + !is_left as usize);
        }
        self.swap_blocks(out, held, right - out);
        left.after_merge(out, right)
    }

    /// Does the same with no buffer, in one rotation for each distinct value.
    fn merge_by_rotations(&mut self, left: Pending, mut mid: usize, end: usize) -> Pending {
        let mut start = left.start;
        while start < mid && mid < end {
            let mut right = mid;
            while right < end && !self.precedes(start, left.from, right) {
                right += 1;
            }
            self.rotate(start, mid, right);
            (start, mid) = (start + (right - mid) + (right < end) as usize, right);
        }
        left.after_merge(start, mid)
    }
}

impl Pending {
    /// What is pending when a merge leaves `start..end` of this run. If that is empty, it is the rest of the block.
    fn after_merge(self, start: usize, end: usize) -> Pending {
        let from = match self.from {
            _ if start < end => self.from,
            Run::A => Run::B,
            Run::B => Run::A,
        };
        Pending { start, from }
    }
}
