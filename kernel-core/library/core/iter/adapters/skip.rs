//! `Skip` and `Take`.

use crate::iter::search::{find_map_by_next, find_map_within, fold_by_search};
use crate::iter::{FusedIterator, Rev, exactly};
use crate::mem;

#[derive(Clone)]
pub struct Skip<I> {
    iter: I,
    /// How many items have yet to be skipped. A counted iterator stays where it is, and this is the index into it.
    n: usize,
}

impl<I: Iterator> Skip<I> {
    /// If skipping is unobservable it happens here, which keeps its test out of the loop.
    pub(crate) fn new(mut iter: I, n: usize) -> Self {
        if Self::EAGER {
            iter.__advance(n);
            return Skip { iter, n: 0 };
        }
        Skip { iter, n }
    }

    const EAGER: bool = I::__PURE && !I::__COUNTED;

    /// Skips the items that are still pending, and returns whether there were enough.
    fn skip_pending(&mut self) -> bool {
        let n = self.n;
        self.n = 0;
        Self::EAGER || n == 0 || self.iter.nth(n.wrapping_sub(1)).is_some()
    }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__INDEXED;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = I::__EFFECTS;
    const __PURE: bool = I::__PURE;
    const __COUNTED: bool = I::__COUNTED;

    fn next(&mut self) -> Option<I::Item> {
        if I::__COUNTED {
            let index = self.n;
            if index < self.iter.size_hint().0 {
                self.n = index.wrapping_add(1);
                Some(self.iter.__item_at(index))
            } else {
                None
            }
        } else if Self::EAGER || self.n == 0 {
            self.iter.next()
        } else {
            self.nth(0)
        }
    }

    fn __truncate(&mut self, len: usize) {
        self.iter.__truncate(self.n.saturating_add(len));
    }

    fn __unskip(&mut self) -> usize {
        mem::replace(&mut self.n, 0)
    }

    fn __item_at(&mut self, index: usize) -> I::Item {
        if I::__EFFECTS && !I::__PURE && index == 0 {
            for skipped in 0..self.n {
                self.iter.__item_at(skipped);
            }
        }
        self.iter.__item_at(index.wrapping_add(self.n))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (lower, upper) = self.iter.size_hint();
        (
            lower.saturating_sub(self.n),
            upper.map(|upper: usize| upper.saturating_sub(self.n)),
        )
    }

    fn __advance(&mut self, n: usize) -> usize {
        // The inner iterator is asked twice only if the sum overflows.
        let (due, asked) = (self.n, self.n.saturating_add(n));
        let missing = self.iter.__advance(asked);
        let passed = asked.wrapping_sub(missing);
        self.n = due.saturating_sub(passed);
        let left = n.wrapping_sub(passed.saturating_sub(due));
        if missing == 0 && left > 0 {
            self.iter.__advance(left)
        } else {
            left
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let total = match self.n.checked_add(n) {
            Some(total) => total,
            None if self.skip_pending() => n,
            None => return None,
        };
        self.n = 0;
        self.iter.nth(total)
    }

    fn count(mut self) -> usize {
        if self.skip_pending() {
            self.iter.count()
        } else {
            0
        }
    }
    fn last(mut self) -> Option<I::Item> {
        if self.skip_pending() {
            self.iter.last()
        } else {
            None
        }
    }
    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, g: G) -> A {
        if I::__COUNTED {
            fold_by_search(&mut self, init, g)
        } else if self.skip_pending() {
            self.iter.fold(init, g)
        } else {
            init
        }
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        if I::__COUNTED {
            find_map_by_next(self, g)
        } else if self.skip_pending() {
            self.iter.__find_map(g)
        } else {
            None
        }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if Self::EAGER {
            return self.iter.next_back();
        }
        if I::__COUNTED {
            return (self.n < self.iter.len()).then(|| self.iter.next_back().unwrap_unchecked());
        }
        if Self::len(self) > 0 {
            self.iter.next_back()
        } else {
            None
        }
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let taken = n.min(Self::len(self));
        let missing = self.iter.__advance_back(taken);
        assert!(
            I::__INDEXED || I::__PURE || missing == 0,
            "ExactSizeIterator contract violation"
        );
        n.wrapping_sub(taken)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let len = Self::len(self);
        if n < len {
            return self.iter.nth_back(n);
        }
        if len > 0 {
            self.iter.nth_back(len.wrapping_sub(1));
        }
        None
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        if I::__PURE {
            return find_map_by_next(&mut Rev { iter: self }, g);
        }
        let mut left = Self::len(self);
        find_map_within(
            &mut Rev {
                iter: &mut self.iter,
            },
            &mut left,
            g,
        )
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        fold_by_search(&mut Rev { iter: self }, init, g)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {}
impl<I: FusedIterator> FusedIterator for Skip<I> {}

#[derive(Clone)]
pub struct Take<I> {
    iter: I,
    n: usize,
}

impl<I: Iterator> Take<I> {
    /// A counted iterator is cut short here, which leaves a loop with one exit. `n` then stays equal to its length.
    pub(crate) fn new(mut iter: I, mut n: usize) -> Self {
        if I::__COUNTED {
            iter.__truncate(n);
            n = iter.size_hint().0;
        }
        Take { iter, n }
    }
}

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__EXACT;
    const __PURE: bool = I::__PURE;
    const __COUNTED: bool = I::__COUNTED;

    fn next(&mut self) -> Option<I::Item> {
        if I::__COUNTED {
            let item = self.iter.next()?;
            self.n = self.n.wrapping_sub(1);
            return Some(item);
        }
        self.n = (0..self.n).next_back()?;
        self.iter.next()
    }

    fn __item_at(&mut self, index: usize) -> I::Item {
        self.iter.__item_at(index)
    }

    fn __truncate(&mut self, len: usize) {
        self.iter.__truncate(len);
        self.n = self.iter.size_hint().0;
    }

    fn __unskip(&mut self) -> usize {
        let skipped = self.iter.__unskip();
        self.n = self.iter.size_hint().0;
        skipped
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if I::__COUNTED {
            return self.iter.size_hint();
        }
        if self.n == 0 {
            return exactly(0);
        }
        let (lower, upper) = self.iter.size_hint();
        (lower.min(self.n), Some(upper.unwrap_or(self.n).min(self.n)))
    }

    fn __advance(&mut self, n: usize) -> usize {
        let asked = n.min(self.n);
        let taken = asked.wrapping_sub(self.iter.__advance(asked));
        self.n = self.n.wrapping_sub(taken);
        n.wrapping_sub(taken)
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        let allowed = self.n;
        if n < allowed {
            self.n = allowed.wrapping_sub(n).wrapping_sub(1);
            return self.iter.nth(n);
        }
        if allowed > 0 {
            self.iter.nth(allowed.wrapping_sub(1));
            self.n = 0;
        }
        None
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, mut g: G) -> A {
        if !I::__INDEXED || I::__PURE {
            return fold_by_search(&mut self, init, g);
        }
        let mut folded = init;
        for index in 0..self.size_hint().0 {
            folded = g(folded, self.iter.__item_at(index));
        }
        folded
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        if I::__PURE {
            find_map_by_next(self, g)
        } else {
            find_map_within(&mut self.iter, &mut self.n, g)
        }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> Take<I> {
    /// Skips the items beyond the first `n`, and returns whether any remain. A fold does this in a separate
    /// step, as in std, because the order of drops shows it.
    fn skip_surplus(&mut self) -> bool {
        if I::__COUNTED {
            return true;
        }
        if self.n == 0 {
            return false;
        }
        let surplus = self.iter.len().saturating_sub(self.n);
        surplus == 0 || self.iter.nth_back(surplus.wrapping_sub(1)).is_some()
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if I::__COUNTED {
            let item = self.iter.next_back()?;
            self.n = self.n.wrapping_sub(1);
            return Some(item);
        }
        if self.n == 0 {
            return None;
        }
        let surplus = self.iter.len().saturating_sub(self.n);
        self.n = self.n.wrapping_sub(1);
        self.iter.nth_back(surplus)
    }

    fn rfold<B, F: FnMut(B, I::Item) -> B>(mut self, init: B, f: F) -> B {
        if self.skip_surplus() {
            self.iter.rfold(init, f)
        } else {
            init
        }
    }

    /// As in std, the items that this consumes are not subtracted from `n`.
    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        if !self.skip_surplus() {
            return None;
        }
        let found = self.iter.__rfind_map(g);
        if I::__COUNTED {
            self.n = self.iter.len();
        }
        found
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let surplus = self.iter.len().saturating_sub(self.n);
        let asked = surplus.saturating_add(n);
        let taken = asked
            .wrapping_sub(self.iter.__advance_back(asked))
            .wrapping_sub(surplus);
        self.n = self.n.wrapping_sub(taken);
        n.wrapping_sub(taken)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let len = self.iter.len();
        if n < self.n {
            let surplus = len.saturating_sub(self.n);
            self.n = self.n.wrapping_sub(n).wrapping_sub(1);
            return self.iter.nth_back(surplus.wrapping_add(n));
        }
        if len > 0 {
            self.iter.nth_back(len.wrapping_sub(1));
        }
        if I::__COUNTED {
            self.n = 0;
        }
        None
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Take<I> {}
impl<I: FusedIterator> FusedIterator for Take<I> {}
