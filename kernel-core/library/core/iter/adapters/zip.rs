//! `Zip`.

use crate::iter::search::{advance_back_by_next, advance_by_search};
use crate::iter::{FusedIterator, exactly};

/// If both sides have random access, neither advances. Only `index..end` does, which gives one counted loop.
#[derive(Clone)]
pub struct Zip<A, B> {
    a: A,
    b: B,
    index: usize,
    end: usize,
}

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> {
    Zip::new(a.into_iter(), b.into_iter())
}

impl<A: Iterator, B: Iterator> Zip<A, B> {
    const BY_INDEX: bool = Self::__INDEXED || Self::__COUNTED;

    pub(crate) fn new(a: A, b: B) -> Self {
        let end = if Self::BY_INDEX {
            a.size_hint().0.min(b.size_hint().0)
        } else {
            0
        };
        Zip {
            a,
            b,
            index: 0,
            end,
        }
    }

    fn pair(&mut self, index: usize) -> (A::Item, B::Item) {
        (self.a.__item_at(index), self.b.__item_at(index))
    }
}

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const __EXACT: bool = A::__EXACT && B::__EXACT;
    const __INDEXED: bool = A::__INDEXED && B::__INDEXED;
    const __INDEXED_IN_FOLD: bool = A::__INDEXED_IN_FOLD && B::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = A::__EFFECTS || B::__EFFECTS;
    const __PURE: bool = A::__PURE && B::__PURE;
    const __COUNTED: bool = A::__COUNTED && B::__COUNTED;

    fn next(&mut self) -> Option<(A::Item, B::Item)> {
        if Self::BY_INDEX {
            let index = self.index;
            if index < self.end {
                self.index = index.wrapping_add(1);
                Some(self.pair(index))
            } else {
                None
            }
        } else {
            Some((self.a.next()?, self.b.next()?))
        }
    }

    fn __item_at(&mut self, index: usize) -> (A::Item, B::Item) {
        self.pair(self.index.wrapping_add(index))
    }

    fn __truncate(&mut self, len: usize) {
        self.end = self.end.min(self.index.saturating_add(len));
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if Self::BY_INDEX {
            return exactly(self.end.wrapping_sub(self.index));
        }
        let (a, b) = (self.a.size_hint(), self.b.size_hint());
        let upper = match (a.1, b.1) {
            (Some(a), Some(b)) => Some(a.min(b)),
            (a, b) => a.or(b),
        };
        (a.0.min(b.0), upper)
    }

    fn __advance(&mut self, n: usize) -> usize {
        if !Self::__PURE {
            return advance_by_search(self, n);
        }
        if !Self::BY_INDEX {
            return self.a.__advance(n).max(self.b.__advance(n));
        }
        let taken = n.min(self.end.wrapping_sub(self.index));
        self.index = self.index.wrapping_add(taken);
        n.wrapping_sub(taken)
    }

    fn nth(&mut self, n: usize) -> Option<(A::Item, B::Item)> {
        if Self::__INDEXED && !Self::__PURE {
            // Each side's item is dropped before the other's is made.
            let skipped = self.index..self.index.saturating_add(n).min(self.end);
            self.index = skipped.end;
            for index in skipped {
                self.a.__item_at(index);
                self.b.__item_at(index);
            }
        } else if self.__advance(n) != 0 {
            return None;
        }
        self.next()
    }

    /// If the length is exact, the longer side is not asked for an item that would be thrown away.
    fn fold<T, F: FnMut(T, (A::Item, B::Item)) -> T>(mut self, init: T, mut f: F) -> T {
        let mut folded = init;
        if Self::__INDEXED_IN_FOLD && !Self::BY_INDEX {
            for index in 0..self.size_hint().0 {
                folded = f(folded, self.pair(index));
            }
        } else if Self::__EXACT && !Self::__INDEXED && !Self::__PURE {
            for _ in 0..self.size_hint().0 {
                folded = f(folded, self.next().unwrap_unchecked());
            }
        } else {
            while let Some(pair) = self.next() {
                folded = f(folded, pair);
            }
        }
        folded
    }
}

/// Takes items off the back of an iterator of `len` items, until `kept` are left.
fn trim<I: DoubleEndedIterator>(iter: &mut I, len: usize, kept: usize) {
    for _ in kept..len {
        I::next_back(iter);
    }
}

impl<A: DoubleEndedIterator + ExactSizeIterator, B: DoubleEndedIterator + ExactSizeIterator>
    DoubleEndedIterator for Zip<A, B>
{
    fn next_back(&mut self) -> Option<(A::Item, B::Item)> {
        let (a_len, b_len) = (self.a.len(), self.b.len());
        if !Self::BY_INDEX {
            trim(&mut self.a, a_len, b_len);
            trim(&mut self.b, b_len, a_len);
            let (a, b) = (self.a.next_back(), self.b.next_back());
            assert!(
                Self::__EXACT || a.is_some() == b.is_some(),
                "internal error: entered unreachable code"
            );
            return a.zip(b);
        }
        if self.index >= self.end {
            return None;
        }
        // The longer side's surplus runs its side effects, on the first call only.
        if !Self::__PURE && self.end == a_len.min(b_len) {
            if A::__EFFECTS {
                trim(&mut self.a, a_len, self.end);
            }
            if B::__EFFECTS {
                trim(&mut self.b, b_len, self.end);
            }
        }
        self.end = self.end.wrapping_sub(1);
        Some(self.pair(self.end))
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        if !Self::__COUNTED {
            return advance_back_by_next(self, n);
        }
        let taken = n.min(self.end.wrapping_sub(self.index));
        self.end = self.end.wrapping_sub(taken);
        n.wrapping_sub(taken)
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}
impl<A: FusedIterator, B: FusedIterator> FusedIterator for Zip<A, B> {}
