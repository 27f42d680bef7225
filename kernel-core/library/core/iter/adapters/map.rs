//! Adapters that yield one item for each that they take.

use crate::intrinsics::is_trivial_clone;
use crate::iter::FusedIterator;
use crate::iter::search::advance_by_search;

#[derive(Clone)]
pub struct Map<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for Map<I, F> {
    type Item = B;
    const __EXACT: bool = I::__EXACT;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = true;
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<B> {
        match self.iter.next() {
            Some(item) => Some((self.f)(item)),
            None => None,
        }
    }
    fn __item_at(&mut self, index: usize) -> B {
        let item = self.iter.__item_at(index);
        (self.f)(item)
    }

    /// If `f` has no side effects, this loop is empty and has no results, so it is deleted.
    fn __advance(&mut self, n: usize) -> usize {
        if !I::__COUNTED {
            return advance_by_search(self, n);
        }
        for index in 0..n.min(self.size_hint().0) {
            self.__item_at(index);
        }
        self.iter.__advance(n)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }

    fn fold<A, G: FnMut(A, B) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter
            .fold(init, move |folded: A, item: I::Item| g(folded, f(item)))
    }

    fn __find_map<R, G: FnMut(B) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__find_map(move |item: I::Item| g(f(item)))
    }
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> B> DoubleEndedIterator for Map<I, F> {
    fn next_back(&mut self) -> Option<B> {
        match self.iter.next_back() {
            Some(item) => Some((self.f)(item)),
            None => None,
        }
    }

    fn rfold<A, G: FnMut(A, B) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter
            .rfold(init, move |folded: A, item: I::Item| g(folded, f(item)))
    }

    fn __rfind_map<R, G: FnMut(B) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__rfind_map(move |item: I::Item| g(f(item)))
    }
}

impl<B, I: ExactSizeIterator, F: FnMut(I::Item) -> B> ExactSizeIterator for Map<I, F> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<B, I: FusedIterator, F: FnMut(I::Item) -> B> FusedIterator for Map<I, F> {}

#[derive(Clone)]
pub struct Inspect<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

impl<I: Iterator, F: FnMut(&I::Item)> Iterator for Inspect<I, F> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        let item = self.iter.next()?;
        (self.f)(&item);
        Some(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }

    fn fold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter.fold(init, move |folded: A, item: I::Item| {
            f(&item);
            g(folded, item)
        })
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__find_map(move |item: I::Item| {
            f(&item);
            g(item)
        })
    }
}

impl<I: DoubleEndedIterator, F: FnMut(&I::Item)> DoubleEndedIterator for Inspect<I, F> {
    fn next_back(&mut self) -> Option<I::Item> {
        let item = self.iter.next_back()?;
        (self.f)(&item);
        Some(item)
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, mut g: G) -> A {
        let mut f = self.f;
        self.iter.rfold(init, move |folded: A, item: I::Item| {
            f(&item);
            g(folded, item)
        })
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let f = &mut self.f;
        self.iter.__rfind_map(move |item: I::Item| {
            f(&item);
            g(item)
        })
    }
}

impl<I: ExactSizeIterator, F: FnMut(&I::Item)> ExactSizeIterator for Inspect<I, F> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<I: FusedIterator, F: FnMut(&I::Item)> FusedIterator for Inspect<I, F> {}

#[derive(Clone, Default)]
pub struct Copied<I> {
    pub(crate) iter: I,
}

impl<'a, T: Copy, I: Iterator<Item = &'a T>> Iterator for Copied<I> {
    type Item = T;
    const __EXACT: bool = I::__EXACT;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = I::__EFFECTS;
    const __PURE: bool = I::__PURE;
    const __COUNTED: bool = I::__COUNTED;
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<T> {
        self.iter.next().copied()
    }
    fn __item_at(&mut self, index: usize) -> T {
        *self.iter.__item_at(index)
    }
    fn __truncate(&mut self, len: usize) {
        self.iter.__truncate(len);
    }
    fn __unskip(&mut self) -> usize {
        self.iter.__unskip()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }
    fn __advance(&mut self, n: usize) -> usize {
        self.iter.__advance(n)
    }
    fn nth(&mut self, n: usize) -> Option<T> {
        self.iter.nth(n).copied()
    }
    fn last(self) -> Option<T> {
        self.iter.last().copied()
    }
    fn count(self) -> usize {
        self.iter.count()
    }
    fn fold<A, G: FnMut(A, T) -> A>(self, init: A, mut g: G) -> A {
        self.iter
            .fold(init, move |folded: A, item: &'a T| g(folded, *item))
    }

    fn __find_map<R, G: FnMut(T) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        self.iter.__find_map(move |item: &'a T| g(*item))
    }
}

impl<'a, T: Copy, I: DoubleEndedIterator + Iterator<Item = &'a T>> DoubleEndedIterator
    for Copied<I>
{
    fn next_back(&mut self) -> Option<T> {
        self.iter.next_back().copied()
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        self.iter.__advance_back(n)
    }

    fn rfold<A, G: FnMut(A, T) -> A>(self, init: A, mut g: G) -> A {
        self.iter
            .rfold(init, move |folded: A, item: &'a T| g(folded, *item))
    }

    fn __rfind_map<R, G: FnMut(T) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        self.iter.__rfind_map(move |item: &'a T| g(*item))
    }
}

impl<'a, T: Copy, I: ExactSizeIterator + Iterator<Item = &'a T>> ExactSizeIterator for Copied<I> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<'a, T: Copy, I: FusedIterator + Iterator<Item = &'a T>> FusedIterator for Copied<I> {}

/// Unlike `Copied`, it clones the items that are skipped.
#[derive(Clone, Default)]
pub struct Cloned<I> {
    pub(crate) iter: I,
}

impl<'a, T: Clone, I: Iterator<Item = &'a T>> Iterator for Cloned<I> {
    type Item = T;
    const __EXACT: bool = I::__EXACT;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = true;
    const __PURE: bool = I::__PURE && is_trivial_clone::<T>();
    const __COUNTED: bool = I::__COUNTED && is_trivial_clone::<T>();
    const __SINGLE: bool = I::__SINGLE;

    fn next(&mut self) -> Option<T> {
        self.iter.next().cloned()
    }
    fn __item_at(&mut self, index: usize) -> T {
        T::clone(self.iter.__item_at(index))
    }
    fn __truncate(&mut self, len: usize) {
        self.iter.__truncate(len);
    }
    fn __unskip(&mut self) -> usize {
        self.iter.__unskip()
    }
    fn __advance(&mut self, n: usize) -> usize {
        if Self::__PURE {
            self.iter.__advance(n)
        } else {
            advance_by_search(self, n)
        }
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }
    fn fold<A, G: FnMut(A, T) -> A>(self, init: A, mut g: G) -> A {
        self.iter.fold(init, move |folded: A, item: &'a T| {
            g(folded, T::clone(item))
        })
    }

    fn __find_map<R, G: FnMut(T) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        self.iter.__find_map(move |item: &'a T| g(T::clone(item)))
    }
}

impl<'a, T: Clone, I: DoubleEndedIterator + Iterator<Item = &'a T>> DoubleEndedIterator
    for Cloned<I>
{
    fn next_back(&mut self) -> Option<T> {
        self.iter.next_back().cloned()
    }

    fn rfold<A, G: FnMut(A, T) -> A>(self, init: A, mut g: G) -> A {
        self.iter.rfold(init, move |folded: A, item: &'a T| {
            g(folded, T::clone(item))
        })
    }

    fn __rfind_map<R, G: FnMut(T) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        self.iter.__rfind_map(move |item: &'a T| g(T::clone(item)))
    }
}
impl<'a, T: Clone, I: ExactSizeIterator + Iterator<Item = &'a T>> ExactSizeIterator for Cloned<I> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<'a, T: Clone, I: FusedIterator + Iterator<Item = &'a T>> FusedIterator for Cloned<I> {}
