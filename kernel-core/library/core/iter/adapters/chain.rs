//! One sequence after another: `Chain` and `Cycle`.

use super::{add_hints, hint_of, next_or_clear};
use crate::iter::{FusedIterator, exactly};

/// A side is dropped when iteration passes from it to the other.
#[derive(Clone)]
pub struct Chain<A, B> {
    a: Option<A>,
    b: Option<B>,
}

pub fn chain<A: IntoIterator, B: IntoIterator<Item = A::Item>>(
    a: A,
    b: B,
) -> Chain<A::IntoIter, B::IntoIter> {
    Chain::new(a.into_iter(), b.into_iter())
}

impl<A, B> Chain<A, B> {
    pub(crate) fn new(a: A, b: B) -> Self {
        Chain {
            a: Some(a),
            b: Some(b),
        }
    }
}

impl<A: Default, B: Default> Default for Chain<A, B> {
    fn default() -> Self {
        Chain::new(A::default(), B::default())
    }
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;
    const __EXACT: bool = A::__EXACT && B::__EXACT;

    fn next(&mut self) -> Option<A::Item> {
        match next_or_clear(&mut self.a, A::next) {
            None => B::next(self.b.as_mut()?),
            item => item,
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        add_hints(hint_of(&self.a), hint_of(&self.b))
    }

    fn __advance(&mut self, n: usize) -> usize {
        let mut left = n;
        if let Some(a) = &mut self.a {
            left = A::__advance(a, left);
            if left == 0 {
                return 0;
            }
            self.a = None;
        }
        match &mut self.b {
            Some(b) => B::__advance(b, left),
            None => left,
        }
    }

    fn nth(&mut self, n: usize) -> Option<A::Item> {
        let mut left = n;
        let item = next_or_clear(&mut self.a, |a: &mut A| {
            left = A::__advance(a, n);
            if left == 0 { A::next(a) } else { None }
        });
        match item {
            None => B::nth(self.b.as_mut()?, left),
            item => item,
        }
    }

    fn count(self) -> usize {
        self.a.map_or(0usize, A::count) + self.b.map_or(0usize, B::count)
    }

    fn last(self) -> Option<A::Item> {
        let of_a = self.a.and_then(A::last);
        self.b.and_then(B::last).or(of_a)
    }

    fn fold<T, F: FnMut(T, A::Item) -> T>(self, init: T, mut f: F) -> T {
        let folded = match self.a {
            Some(a) => a.fold(init, &mut f),
            None => init,
        };
        match self.b {
            Some(b) => b.fold(folded, f),
            None => folded,
        }
    }

    fn find<P: FnMut(&A::Item) -> bool>(&mut self, mut predicate: P) -> Option<A::Item> {
        match next_or_clear(&mut self.a, |a: &mut A| A::find(a, &mut predicate)) {
            None => B::find(self.b.as_mut()?, predicate),
            item => item,
        }
    }

    fn __find_map<R, G: FnMut(A::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        match next_or_clear(&mut self.a, |a: &mut A| A::__find_map(a, &mut g)) {
            None => B::__find_map(self.b.as_mut()?, g),
            found => found,
        }
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator + Iterator<Item = A::Item>> DoubleEndedIterator
    for Chain<A, B>
{
    fn next_back(&mut self) -> Option<A::Item> {
        match next_or_clear(&mut self.b, B::next_back) {
            None => A::next_back(self.a.as_mut()?),
            item => item,
        }
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let mut left = n;
        if let Some(b) = &mut self.b {
            left = B::__advance_back(b, left);
            if left == 0 {
                return 0;
            }
            self.b = None;
        }
        match &mut self.a {
            Some(a) => A::__advance_back(a, left),
            None => left,
        }
    }

    fn rfold<T, F: FnMut(T, A::Item) -> T>(self, init: T, mut f: F) -> T {
        let folded = match self.b {
            Some(b) => b.rfold(init, &mut f),
            None => init,
        };
        match self.a {
            Some(a) => a.rfold(folded, f),
            None => folded,
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<A::Item> {
        let mut left = n;
        let item = next_or_clear(&mut self.b, |b: &mut B| {
            left = B::__advance_back(b, n);
            if left == 0 { B::next_back(b) } else { None }
        });
        match item {
            None => A::nth_back(self.a.as_mut()?, left),
            item => item,
        }
    }

    fn rfind<P: FnMut(&A::Item) -> bool>(&mut self, mut predicate: P) -> Option<A::Item> {
        match next_or_clear(&mut self.b, |b: &mut B| B::rfind(b, &mut predicate)) {
            None => A::rfind(self.a.as_mut()?, predicate),
            item => item,
        }
    }

    fn __rfind_map<R, G: FnMut(A::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        match next_or_clear(&mut self.b, |b: &mut B| B::__rfind_map(b, &mut g)) {
            None => A::__rfind_map(self.a.as_mut()?, g),
            found => found,
        }
    }
}

impl<A: FusedIterator, B: FusedIterator + Iterator<Item = A::Item>> FusedIterator for Chain<A, B> {}

#[derive(Clone)]
pub struct Cycle<I> {
    pub(crate) original: I,
    pub(crate) iter: I,
}

impl<I: Clone + Iterator> Iterator for Cycle<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if let Some(item) = self.iter.next() {
            return Some(item);
        }
        self.iter = I::clone(&self.original);
        self.iter.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self.original.size_hint() {
            (0, Some(0)) => exactly(0),
            (0, _) => (0, None),
            _ => (usize::MAX, None),
        }
    }

    fn __advance(&mut self, n: usize) -> usize {
        let mut left = self.iter.__advance(n);
        while left > 0 {
            self.iter = I::clone(&self.original);
            let missing = self.iter.__advance(left);
            if missing == left {
                break;
            }
            left = missing;
        }
        left
    }

    /// Only a pass that starts from the beginning can show that there are no items.
    fn __find_map<R, G: FnMut(I::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
        let (mut is_whole, mut has_items) = (false, false);
        loop {
            let found = self.iter.__find_map(|item: I::Item| {
                has_items |= is_whole;
                g(item)
            });
            if found.is_some() || is_whole && !has_items {
                return found;
            }
            self.iter = I::clone(&self.original);
            is_whole = true;
        }
    }
}

impl<I: Clone + Iterator> FusedIterator for Cycle<I> {}
