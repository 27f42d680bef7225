//! `Enumerate`.

use crate::iter::FusedIterator;

#[derive(Clone, Default)]
pub struct Enumerate<I> {
    pub(crate) iter: I,
    pub(crate) count: usize,
}

impl<I: Iterator> Enumerate<I> {
    /// Only an iterator with more than `usize::MAX` items can overflow the count.
    fn following(index: usize) -> usize {
        if I::__INDEXED || I::__PURE {
            index.wrapping_add(1)
        } else {
            index + 1
        }
    }
}

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    const __EXACT: bool = I::__EXACT;
    const __INDEXED: bool = I::__INDEXED;
    const __INDEXED_IN_FOLD: bool = I::__INDEXED_IN_FOLD;
    const __EFFECTS: bool = I::__EFFECTS;
    const __PURE: bool = I::__PURE;
    const __COUNTED: bool = I::__COUNTED;

    fn next(&mut self) -> Option<(usize, I::Item)> {
        let item = self.iter.next()?;
        let index = self.count;
        self.count = Self::following(index);
        Some((index, item))
    }

    fn __item_at(&mut self, index: usize) -> (usize, I::Item) {
        (self.count.wrapping_add(index), self.iter.__item_at(index))
    }
    fn __truncate(&mut self, len: usize) {
        self.iter.__truncate(len);
    }
    fn __unskip(&mut self) -> usize {
        let skipped = self.iter.__unskip();
        self.count = self.count.wrapping_sub(skipped);
        skipped
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.iter.size_hint()
    }

    fn __advance(&mut self, n: usize) -> usize {
        let missing = self.iter.__advance(n);
        self.count += n.wrapping_sub(missing);
        missing
    }

    fn nth(&mut self, n: usize) -> Option<(usize, I::Item)> {
        let item = self.iter.nth(n)?;
        let index = self.count + n;
        self.count = index + 1;
        Some((index, item))
    }

    fn count(self) -> usize {
        self.iter.count()
    }

    fn fold<A, G: FnMut(A, (usize, I::Item)) -> A>(self, init: A, mut g: G) -> A {
        let mut count = self.count;
        self.iter.fold(init, move |folded: A, item: I::Item| {
            let folded = g(folded, (count, item));
            count = Self::following(count);
            folded
        })
    }

    fn __find_map<R, G: FnMut((usize, I::Item)) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let count = &mut self.count;
        self.iter.__find_map(move |item: I::Item| {
            let found = g((*count, item));
            *count = Self::following(*count);
            found
        })
    }
}

impl<I: ExactSizeIterator + DoubleEndedIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<(usize, I::Item)> {
        let item = self.iter.next_back()?;
        Some((self.count.wrapping_add(self.iter.len()), item))
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        self.iter.__advance_back(n)
    }

    fn nth_back(&mut self, n: usize) -> Option<(usize, I::Item)> {
        let item = self.iter.nth_back(n)?;
        Some((self.count.wrapping_add(self.iter.len()), item))
    }

    fn rfold<A, G: FnMut(A, (usize, I::Item)) -> A>(self, init: A, mut g: G) -> A {
        let mut index = self.count.wrapping_add(self.iter.len());
        self.iter.rfold(init, move |folded: A, item: I::Item| {
            index = index.wrapping_sub(1);
            g(folded, (index, item))
        })
    }

    fn __rfind_map<R, G: FnMut((usize, I::Item)) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let mut index = self.count.wrapping_add(self.iter.len());
        self.iter.__rfind_map(move |item: I::Item| {
            index = index.wrapping_sub(1);
            g((index, item))
        })
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Enumerate<I> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
impl<I: FusedIterator> FusedIterator for Enumerate<I> {}
