//! `Zip`.

use crate::iter::{FusedIterator, exactly};

/// If both sides can be indexed, they stay where they are and `index..end` is all that moves: one counted loop.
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
    pub(crate) fn new(a: A, b: B) -> Self {
        let end = if Self::__INDEXED {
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
    const __FUSED: bool = A::__FUSED && B::__FUSED;
    const __EXACT: bool = A::__EXACT && B::__EXACT;
    const __INDEXED: bool = A::__INDEXED && B::__INDEXED;
    const __EFFECTS: bool = A::__EFFECTS || B::__EFFECTS;

    fn next(&mut self) -> Option<(A::Item, B::Item)> {
        if Self::__INDEXED {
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

    fn size_hint(&self) -> (usize, Option<usize>) {
        if Self::__INDEXED {
            return exactly(self.end.wrapping_sub(self.index));
        }
        let (a, b) = (self.a.size_hint(), self.b.size_hint());
        let upper = match (a.1, b.1) {
            (Some(a), Some(b)) => Some(a.min(b)),
            (a, b) => a.or(b),
        };
        (a.0.min(b.0), upper)
    }

    fn nth(&mut self, n: usize) -> Option<(A::Item, B::Item)> {
        if Self::__INDEXED && !Self::__EFFECTS {
            self.index = self.index.saturating_add(n).min(self.end);
        } else if self.__advance(n) != 0 {
            return None;
        }
        self.next()
    }

    /// With a length to trust, the longer side is not asked for an item that would be thrown away.
    fn fold<T, F: FnMut(T, (A::Item, B::Item)) -> T>(mut self, init: T, mut f: F) -> T {
        let mut folded = init;
        if Self::__EXACT && !Self::__INDEXED {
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

/// Takes items off the back until `len` are left.
fn trim<I: DoubleEndedIterator + ExactSizeIterator>(iter: &mut I, len: usize) {
    for _ in len..I::len(iter) {
        I::next_back(iter);
    }
}

impl<A: DoubleEndedIterator + ExactSizeIterator, B: DoubleEndedIterator + ExactSizeIterator>
    DoubleEndedIterator for Zip<A, B>
{
    fn next_back(&mut self) -> Option<(A::Item, B::Item)> {
        if !Self::__INDEXED {
            let len = self.a.len().min(self.b.len());
            trim(&mut self.a, len);
            trim(&mut self.b, len);
            return self.a.next_back().zip(self.b.next_back());
        }
        if self.index >= self.end {
            return None;
        }
        // The longer side's surplus runs its side effects, on the first call only.
        if Self::__EFFECTS && self.end == self.a.len().min(self.b.len()) {
            if A::__EFFECTS {
                trim(&mut self.a, self.end);
            }
            if B::__EFFECTS {
                trim(&mut self.b, self.end);
            }
        }
        self.end = self.end.wrapping_sub(1);
        Some(self.pair(self.end))
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}
impl<A: FusedIterator, B: FusedIterator> FusedIterator for Zip<A, B> {}
