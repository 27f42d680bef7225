//! `Fuse`.

use super::{hint_of, next_or_clear};
use crate::intrinsics;
use crate::iter::FusedIterator;
use crate::iter::search::advance_by_search;

#[derive(Clone)]
pub struct Fuse<I> {
    pub(crate) iter: Option<I>,
}

impl<I: Default> Default for Fuse<I> {
    fn default() -> Self {
        Fuse {
            iter: Some(I::default()),
        }
    }
}

impl<I> Fuse<I> {
    /// As in std, a `FusedIterator` is kept when it ends, and is called again.
    fn ask<T>(&mut self, ask: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
        if intrinsics::is_fused_iterator::<I>() {
            ask(self.iter.as_mut()?)
        } else {
            next_or_clear(&mut self.iter, ask)
        }
    }
}

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__EXACT;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = I::__EFFECTS;
    const __PURE: bool = I::__PURE;

    fn next(&mut self) -> Option<I::Item> {
        self.ask(I::next)
    }
    fn __item_at(&mut self, index: usize) -> I::Item {
        I::__item_at(self.iter.as_mut().unwrap_unchecked(), index)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        hint_of(&self.iter)
    }

    fn __advance(&mut self, n: usize) -> usize {
        if I::__INDEXED && !I::__EFFECTS {
            I::__advance(self.iter.as_mut().unwrap_unchecked(), n)
        } else {
            advance_by_search(self, n)
        }
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.ask(|iter: &mut I| I::nth(iter, n))
    }

    fn count(self) -> usize {
        self.iter.map_or(0usize, I::count)
    }
    fn last(self) -> Option<I::Item> {
        self.iter?.last()
    }
    fn fold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        match self.iter {
            Some(iter) => iter.fold(init, g),
            None => init,
        }
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.ask(|iter: &mut I| I::find(iter, predicate))
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        self.ask(|iter: &mut I| I::__find_map(iter, g))
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Fuse<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.ask(I::next_back)
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.ask(|iter: &mut I| I::nth_back(iter, n))
    }

    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        match self.iter {
            Some(iter) => iter.rfold(init, g),
            None => init,
        }
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.ask(|iter: &mut I| I::rfind(iter, predicate))
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        self.ask(|iter: &mut I| I::__rfind_map(iter, g))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Fuse<I> {
    fn len(&self) -> usize {
        self.iter.as_ref().map_or(0usize, I::len)
    }
}
impl<I: Iterator> FusedIterator for Fuse<I> {}
