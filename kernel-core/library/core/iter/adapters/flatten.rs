//! `Flatten` and `FlatMap`.

use super::{add_hints, hint_of, next_or_clear};
use crate::iter::search::find_map_by_next;
use crate::iter::{Fuse, FusedIterator, Map, Rev};

/// Flattens `I`, whose items turn into iterators of type `U`. A `U` with at most one item is never stored.
#[derive(Clone)]
struct Nested<I, U> {
    outer: Fuse<I>,
    front: Option<U>,
    back: Option<U>,
}

impl<S: IntoIterator<IntoIter = U, Item = U::Item>, I: Iterator<Item = S>, U: Iterator>
    Nested<I, U>
{
    fn pop_front(&mut self) -> Option<U::Item> {
        if U::__SINGLE {
            return find_map_by_next(&mut self.outer, |inner: S| inner.into_iter().next());
        }
        loop {
            if let Some(item) = next_or_clear(&mut self.front, U::next) {
                return Some(item);
            }
            match self.outer.next() {
                Some(inner) => self.front = Some(inner.into_iter()),
                None => return next_or_clear(&mut self.back, U::next),
            }
        }
    }

    fn pop_back(&mut self) -> Option<U::Item>
    where
        I: DoubleEndedIterator,
        U: DoubleEndedIterator,
    {
        if U::__SINGLE {
            return find_map_by_next(
                &mut Rev {
                    iter: &mut self.outer,
                },
                |inner: S| inner.into_iter().next(),
            );
        }
        loop {
            if let Some(item) = next_or_clear(&mut self.back, U::next_back) {
                return Some(item);
            }
            match self.outer.next_back() {
                Some(inner) => self.back = Some(inner.into_iter()),
                None => return next_or_clear(&mut self.front, U::next_back),
            }
        }
    }

    fn hint(&self) -> (usize, Option<usize>) {
        let opened = add_hints(hint_of(&self.front), hint_of(&self.back));
        let (lower, upper) = self.outer.size_hint();
        let unopened: (usize, Option<usize>) = match S::__LEN {
            Some(len) => (
                lower.saturating_mul(len),
                upper.and_then(|upper: usize| upper.checked_mul(len)),
            ),
            None if U::__SINGLE || upper == Some(0) => (0, upper),
            None => (0, None),
        };
        add_hints(opened, unopened)
    }

    /// Folds over whole inner iterators, which gives nested loops.
    fn fold_inner<A, F: FnMut(A, U) -> A>(self, init: A, mut f: F) -> A {
        if U::__SINGLE {
            // Here the host drops `f` before the outer iterator.
            return self.outer.fold(init, move |folded: A, inner: S| {
                f(folded, inner.into_iter())
            });
        }
        let mut folded = init;
        if let Some(inner) = self.front {
            folded = f(folded, inner);
        }
        folded = self
            .outer
            .fold(folded, |folded: A, inner: S| f(folded, inner.into_iter()));
        match self.back {
            Some(inner) => f(folded, inner),
            None => folded,
        }
    }

    fn rfold_inner<A, F: FnMut(A, U) -> A>(self, init: A, mut f: F) -> A
    where
        I: DoubleEndedIterator,
    {
        if U::__SINGLE {
            return self.outer.rfold(init, move |folded: A, inner: S| {
                f(folded, inner.into_iter())
            });
        }
        let mut folded = self.back.into_iter().fold(init, &mut f);
        folded = self
            .outer
            .rfold(folded, |folded: A, inner: S| f(folded, inner.into_iter()));
        self.front.into_iter().fold(folded, f)
    }
}

/// Searches one inner iterator after another, starting from the end that `near` belongs to.
fn find_inner<S: IntoIterator<IntoIter = U>, I: Iterator<Item = S>, U: Iterator, R>(
    near: &mut Option<U>,
    outer: &mut I,
    far: &mut Option<U>,
    mut search: impl FnMut(&mut U) -> Option<R>,
) -> Option<R> {
    if U::__SINGLE {
        return I::__find_map(outer, |inner: S| search(&mut inner.into_iter()));
    }
    if let Some(found) = next_or_clear(near, &mut search) {
        return Some(found);
    }
    if let Some(found) = I::__find_map(outer, |inner: S| search(near.insert(inner.into_iter()))) {
        return Some(found);
    }
    *near = None;
    next_or_clear(far, search)
}

/// Skips `n` items from the end that `near` belongs to, and returns how many of them were missing.
fn discard<S: IntoIterator<IntoIter = U>, I: Iterator<Item = S>, U: Iterator>(
    near: &mut Option<U>,
    outer: &mut I,
    far: &mut Option<U>,
    n: usize,
    advance: impl Fn(&mut U, usize) -> usize,
) -> usize {
    let mut left = n;
    if left > 0 || !U::__SINGLE {
        find_inner::<S, I, U, ()>(near, outer, far, |inner: &mut U| {
            left = advance(inner, left);
            (left == 0).then_some(())
        });
    }
    left
}

pub struct Flatten<I: Iterator>(Nested<I, <I::Item as IntoIterator>::IntoIter>)
where
    I::Item: IntoIterator;

impl<I: Iterator> Flatten<I>
where
    I::Item: IntoIterator,
{
    pub(crate) fn new(outer: I) -> Self {
        Flatten(Nested {
            outer: outer.fuse(),
            front: None,
            back: None,
        })
    }
}

pub struct FlatMap<I, S: IntoIterator, F>(Nested<Map<I, F>, S::IntoIter>);

impl<I: Iterator, S: IntoIterator, F: FnMut(I::Item) -> S> FlatMap<I, S, F> {
    pub(crate) fn new(outer: Map<I, F>) -> Self {
        FlatMap(Nested {
            outer: outer.fuse(),
            front: None,
            back: None,
        })
    }
}

/// `S` is an item of the outer iterator.
macro_rules! flattening {
    ([$($generics:tt)*] $Type:ty) => {
        impl<$($generics)*> Iterator for $Type {
            type Item = S::Item;
            const __EXACT: bool = I::__EXACT && S::__LEN.is_some();

            fn next(&mut self) -> Option<S::Item> { self.0.pop_front() }
            fn size_hint(&self) -> (usize, Option<usize>) { self.0.hint() }
            fn __advance(&mut self, n: usize) -> usize {
                discard(&mut self.0.front, &mut self.0.outer, &mut self.0.back, n, S::IntoIter::__advance)
            }
            fn __find_map<R, G: FnMut(S::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
                let search = |inner: &mut S::IntoIter| inner.__find_map(&mut g);
                find_inner(&mut self.0.front, &mut self.0.outer, &mut self.0.back, search)
            }
            fn count(self) -> usize { self.0.fold_inner(0usize, |count: usize, inner: S::IntoIter| count + inner.count()) }
            fn last(self) -> Option<S::Item> {
                self.0.fold_inner(None, |last: Option<S::Item>, inner: S::IntoIter| inner.last().or(last))
            }
            fn fold<A, G: FnMut(A, S::Item) -> A>(self, init: A, mut g: G) -> A {
                self.0.fold_inner(init, move |folded: A, inner: S::IntoIter| inner.fold(folded, &mut g))
            }
        }
        impl<$($generics)*> DoubleEndedIterator for $Type
        where
            I: DoubleEndedIterator,
            S::IntoIter: DoubleEndedIterator,
        {
            fn next_back(&mut self) -> Option<S::Item> { self.0.pop_back() }

            fn __advance_back(&mut self, n: usize) -> usize {
                let outer = &mut Rev { iter: &mut self.0.outer };
                discard(&mut self.0.back, outer, &mut self.0.front, n, S::IntoIter::__advance_back)
            }

            fn __rfind_map<R, G: FnMut(S::Item) -> Option<R>>(&mut self, mut g: G) -> Option<R> {
                let search = |inner: &mut S::IntoIter| inner.__rfind_map(&mut g);
                find_inner(&mut self.0.back, &mut Rev { iter: &mut self.0.outer }, &mut self.0.front, search)
            }

            fn rfold<A, G: FnMut(A, S::Item) -> A>(self, init: A, mut g: G) -> A {
                self.0.rfold_inner(init, move |folded: A, inner: S::IntoIter| inner.rfold(folded, &mut g))
            }
        }
        impl<$($generics)*> FusedIterator for $Type where I: FusedIterator {}
    };
}

#[wanted_by(Flatten, FlatMap)]
flattening!([S: IntoIterator, I: Iterator<Item = S>] Flatten<I>);
#[wanted_by(Flatten, FlatMap)]
flattening!([S: IntoIterator, I: Iterator, F: FnMut(I::Item) -> S] FlatMap<I, S, F>);

impl<S: IntoIterator, I: Iterator<Item = S> + Clone> Clone for Flatten<I>
where
    S::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        Flatten(self.0.clone())
    }
}

impl<I: Clone, S: IntoIterator, F: Clone> Clone for FlatMap<I, S, F>
where
    S::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        FlatMap(self.0.clone())
    }
}

impl<I: Default + Iterator<Item: IntoIterator>> Default for Flatten<I> {
    fn default() -> Self {
        Flatten::new(I::default())
    }
}
