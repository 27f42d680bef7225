//! `StepBy`.
//!
//! A range strides by itself. Any other counted iterator stays where it is, and a range of indices into it
//! strides instead. So `a.iter().skip(i).step_by(n)` is the loop of `(i..a.len()).step_by(n)`.

use crate::iter::search::{advance_back_by_next, advance_by_search};
use crate::iter::{exactly, from_fn};
use crate::mem;
use crate::ops::Range;

#[derive(Clone)]
pub struct StepBy<I> {
    iter: I,
    step: usize,
    /// Whether `step - 1` items must be skipped before the next one. It stays false if `STRIDES`.
    is_started: bool,
    /// The inner items that remain, if `BY_INDEX`.
    indices: Range<usize>,
    /// How many items are left, if `I::__COUNTED`. A forward loop never reads it, so its division is dead code there.
    left: usize,
}

impl<I: Iterator> StepBy<I> {
    /// Whether the items after the one that is yielded are skipped at once.
    const STRIDES: bool = I::__STRIDES || I::__COUNTED;
    const BY_INDEX: bool = I::__COUNTED && !I::__STRIDES;

    pub(crate) fn new(mut iter: I, step: usize) -> Self {
        assert!(step != 0, "assertion failed: step != 0");
        let (mut indices, mut left) = (0..0, 0);
        if I::__COUNTED {
            indices = iter.__unskip()..iter.size_hint().0;
            left = indices.len().div_ceil(step);
        }
        StepBy {
            iter,
            step,
            is_started: false,
            indices,
            left,
        }
    }

    /// How many items are yielded from `len` inner ones.
    fn kept(&self, len: usize) -> usize {
        if self.is_started {
            len / self.step
        } else {
            len.div_ceil(self.step)
        }
    }

    /// The next item, for any method but `next`. The first comes from the inner `next`, and not from `nth(0)`.
    fn pop(&mut self) -> Option<I::Item> {
        if Self::STRIDES || self.is_started {
            return self.next();
        }
        self.is_started = true;
        self.iter.next()
    }

    /// The last of the next `count * step` inner items, where `count` is not zero.
    fn last_of_steps(&mut self, mut count: usize) -> Option<I::Item> {
        let mut step = self.step;
        // While `count * step` overflows, skip the largest multiple of either factor that fits a `usize`.
        while count.checked_mul(step).is_none() {
            let (columns, rows) = (usize::MAX / count, usize::MAX / step);
            let (by_columns, by_rows) = (columns.wrapping_mul(count), rows.wrapping_mul(step));
            if by_columns > by_rows {
                step = step.wrapping_sub(columns);
            } else {
                count = count.wrapping_sub(rows);
            }
            if self
                .iter
                .nth(by_columns.max(by_rows).wrapping_sub(1))
                .is_none()
                && I::__STRIDES
            {
                return None;
            }
        }
        self.iter.nth(count.wrapping_mul(step).wrapping_sub(1))
    }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__INDEXED;
    const __PURE: bool = I::__COUNTED;

    fn next(&mut self) -> Option<I::Item> {
        if Self::STRIDES {
            let item = if Self::BY_INDEX {
                self.iter.__item_at(self.indices.__next_stride(self.step)?)
            } else {
                self.iter.__next_stride(self.step)?
            };
            self.left = self.left.wrapping_sub(1);
            return Some(item);
        }
        let gap = if self.is_started {
            self.step.wrapping_sub(1)
        } else {
            0
        };
        self.is_started = true;
        self.iter.nth(gap)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if I::__COUNTED {
            return exactly(self.left);
        }
        let (lower, upper) = self.iter.size_hint();
        (self.kept(lower), upper.map(|upper: usize| self.kept(upper)))
    }

    fn __advance(&mut self, n: usize) -> usize {
        if !I::__COUNTED {
            return advance_by_search(self, n);
        }
        let distance = n.saturating_mul(self.step);
        if Self::BY_INDEX {
            self.indices.start = self.indices.start.saturating_add(distance);
        } else {
            self.iter.__advance(distance);
        }
        let taken = n.min(self.left);
        self.left = self.left.wrapping_sub(taken);
        n.wrapping_sub(taken)
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        if I::__COUNTED {
            self.__advance(n);
            return self.next();
        }
        if I::__STRIDES {
            if n > 0 {
                self.last_of_steps(n)?;
            }
            return self.next();
        }
        if !self.is_started && n == 0 {
            return self.pop();
        }
        if !self.is_started || n == usize::MAX {
            self.pop();
            return self.last_of_steps(n);
        }
        self.last_of_steps(n.wrapping_add(1))
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        from_fn(|| self.pop()).__find_map(g)
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, g: G) -> A {
        from_fn(|| self.pop()).fold(init, g)
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> StepBy<I> {
    /// How many inner items follow the last one that is yielded.
    fn after_last(&self) -> usize {
        let over = self.iter.len() % self.step;
        if self.is_started {
            over
        } else if over == 0 {
            self.step.wrapping_sub(1)
        } else {
            over.wrapping_sub(1)
        }
    }

    /// Keeps the first `left` items, over a counted iterator.
    fn keep(&mut self, left: usize) {
        self.left = left;
        let span = left.saturating_mul(self.step);
        if Self::BY_INDEX {
            self.indices.__truncate(span);
        } else {
            self.iter.__truncate(span);
        }
    }

    /// The items from the back, for which the length is asked only once.
    fn backwards(&mut self) -> impl Iterator<Item = I::Item> {
        let mut gap = if I::__COUNTED { 0 } else { self.after_last() };
        from_fn(move || {
            if I::__COUNTED {
                return self.next_back();
            }
            self.iter
                .nth_back(mem::replace(&mut gap, self.step.wrapping_sub(1)))
        })
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for StepBy<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if !I::__COUNTED {
            return self.nth_back(0);
        }
        let last = (0..self.left).next_back()?;
        let first = if Self::BY_INDEX {
            self.indices.start
        } else {
            0
        };
        let item = (self.iter).__item_at(first.wrapping_add(last.wrapping_mul(self.step)));
        self.keep(last);
        Some(item)
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        if !I::__COUNTED {
            return advance_back_by_next(self, n);
        }
        let taken = n.min(self.left);
        self.keep(self.left.wrapping_sub(taken));
        n.wrapping_sub(taken)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        if I::__COUNTED {
            self.__advance_back(n);
            return self.next_back();
        }
        let gap = n
            .saturating_mul(self.step)
            .saturating_add(self.after_last());
        self.iter.nth_back(gap)
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        self.backwards().__find_map(g)
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, g: G) -> A {
        self.backwards().fold(init, g)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {}
