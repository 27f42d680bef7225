//! `Rev`.

use crate::iter::FusedIterator;

#[derive(Clone, Default)]
pub struct Rev<I> {
    pub(crate) iter: I,
}

impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    type Item = I::Item;
    const __EXACT: bool = I::__EXACT;
    const __PURE: bool = I::__PURE;
    const __COUNTED: bool = I::__COUNTED;

    fn next(&mut self) -> Option<I::Item> {
        self.iter.next_back()
    }
    fn __item_at(&mut self, index: usize) -> I::Item {
        let last = self.size_hint().0.wrapping_sub(1);
        self.iter.__item_at(last.wrapping_sub(index))
    }
    fn __truncate(&mut self, len: usize) {
        self.iter.__advance(self.size_hint().0.saturating_sub(len));
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }
    fn __advance(&mut self, n: usize) -> usize {
        self.iter.__advance_back(n)
    }
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        self.iter.nth_back(n)
    }
    fn fold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        self.iter.rfold(init, g)
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.iter.rfind(predicate)
    }

    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        self.iter.__rfind_map(g)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.iter.next()
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        self.iter.__advance(n)
    }
    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.iter.nth(n)
    }
    fn rfold<A, G: FnMut(A, I::Item) -> A>(self, init: A, g: G) -> A {
        self.iter.fold(init, g)
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, predicate: P) -> Option<I::Item> {
        self.iter.find(predicate)
    }

    fn __rfind_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, g: G) -> Option<R> {
        self.iter.__find_map(g)
    }
}

impl<I: ExactSizeIterator + DoubleEndedIterator> ExactSizeIterator for Rev<I> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<I: FusedIterator + DoubleEndedIterator> FusedIterator for Rev<I> {}
