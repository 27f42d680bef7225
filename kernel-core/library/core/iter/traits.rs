//! The traits around `Iterator`.

use super::Rev;
use super::search::{advance_back_by_next, fold_by_search, try_fold_by_search};
use crate::ops::Try;

pub trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;

    /// How many items every value of the type has.
    const __LEN: Option<usize> = None;

    fn into_iter(self) -> Self::IntoIter;
}

impl<I: Iterator> IntoIterator for I {
    type Item = <I as Iterator>::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self
    }
}

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;

    /// `__find_map` from the back.
    fn __rfind_map<R, F: FnMut(Self::Item) -> Option<R>>(&mut self, mut f: F) -> Option<R> {
        loop {
            if let Some(found) = f(self.next_back()?) {
                return Some(found);
            }
        }
    }

    /// Skips `n` items at the back, and returns how many of them were missing.
    fn __advance_back(&mut self, n: usize) -> usize {
        advance_back_by_next(self, n)
    }

    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        if self.__advance_back(n) == 0 {
            self.next_back()
        } else {
            None
        }
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(mut self, init: B, mut f: F) -> B
    where
        Self: Sized,
    {
        let mut folded = init;
        while let Some(item) = self.next_back() {
            folded = f(folded, item);
        }
        folded
    }

    fn try_rfold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(&mut self, init: B, f: F) -> R
    where
        Self: Sized,
    {
        try_fold_by_search(&mut Rev { iter: self }, init, f)
    }

    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.__rfind_map(move |item: Self::Item| predicate(&item).then_some(item))
    }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize {
        let (lower, upper) = self.size_hint();
        if !Self::__INDEXED && !Self::__COUNTED {
            assert_eq!(upper, Some(lower));
        }
        lower
    }
}

pub trait FusedIterator: Iterator {}

impl<I: Iterator + ?Sized> Iterator for &mut I {
    type Item = I::Item;
    const __EXACT: bool = I::__EXACT;
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<I::Item> {
        I::next(&mut **self)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        I::size_hint(&**self)
    }
    fn __advance(&mut self, n: usize) -> usize {
        I::__advance(&mut **self, n)
    }
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        I::nth(&mut **self, n)
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        I::__find_map(&mut **self, g)
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(mut self, init: A, g: G) -> A {
        fold_by_search(&mut self, init, g)
    }
}

impl<I: DoubleEndedIterator + ?Sized> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(&mut **self)
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        I::__advance_back(&mut **self, n)
    }
    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        I::nth_back(&mut **self, n)
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        I::__rfind_map(&mut **self, g)
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        fold_by_search(&mut Rev { iter: self }, init, g)
    }
}

impl<I: ExactSizeIterator + ?Sized> ExactSizeIterator for &mut I {
    fn len(&self) -> usize {
        I::len(&**self)
    }
}

impl<I: FusedIterator + ?Sized> FusedIterator for &mut I {}
