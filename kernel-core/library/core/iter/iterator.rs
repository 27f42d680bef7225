//! The `Iterator` trait.

use super::search::{advance_by_search, compare_by, find_map_by_next, try_fold_by_search};
use super::{
    Chain, Cloned, Copied, Cycle, Enumerate, Filter, FilterMap, FlatMap, Flatten, Fuse, Inspect,
    Map, MapWhile, Peekable, Product, Rev, Scan, Skip, SkipWhile, StepBy, Sum, Take, TakeWhile,
    Zip,
};
use crate::cmp::{self, Ordering};
use crate::intrinsics;
use crate::ops::Try;

/// The items whose names start with `__` replace std's specialisation and unstable methods.
pub trait Iterator {
    type Item;

    /// As std's `TrustedLen`: `size_hint` is exact, and no upper bound means more than `usize::MAX` items.
    const __EXACT: bool = false;
    /// As std's `TrustedRandomAccess`: `__item_at` works, and the lower size hint is the length.
    const __INDEXED: bool = false;
    /// The same, but only a `zip` that is folded makes use of it.
    const __INDEXED_IN_FOLD: bool = Self::__INDEXED;
    /// `__item_at` may run the user's code.
    const __EFFECTS: bool = false;
    /// Taking or skipping items has no side effect, so an adapter may do it early, late or not at all.
    const __PURE: bool = Self::__COUNTED;
    /// The iterator is pure, its size hint is exact and cheap, and `__item_at` and `__truncate` work. Unlike
    /// the constants above, this has no counterpart in std, and a program cannot observe it.
    const __COUNTED: bool = false;
    /// `__next_stride` works.
    const __STRIDES: bool = false;
    /// The iterator never has more than one item.
    const __SINGLE: bool = false;

    /// The item at `index`, without advancing. Unless the iterator is counted, its front must not be used in
    /// any other way afterwards.
    fn __item_at(&mut self, _index: usize) -> Self::Item {
        intrinsics::unreachable()
    }

    /// Removes the items after the first `len`.
    fn __truncate(&mut self, _len: usize) {
        intrinsics::unreachable()
    }

    /// Puts back the items that a `skip` has passed over in a counted iterator, and returns how many were asked
    /// for. The caller starts its own index there.
    fn __unskip(&mut self) -> usize {
        0
    }

    /// Returns the next item, and advances by `step` items in all. Skipping them early must be unobservable.
    fn __next_stride(&mut self, _step: usize) -> Option<Self::Item> {
        intrinsics::unreachable()
    }

    /// A `for` loop passes each result of `next` through this. No other code can see the iterator then, so
    /// it may switch to a cheaper representation.
    fn __in_loop(&mut self, item: Option<Self::Item>) -> Option<Self::Item>
    where
        Self: Sized,
    {
        item
    }

    /// A `find_map` that no user can override. It plays the part of std's `try_fold`: see [`super::search`].
    fn __find_map<R, F: FnMut(Self::Item) -> Option<R>>(&mut self, f: F) -> Option<R> {
        find_map_by_next(self, f)
    }

    /// Skips `n` items, and returns how many of them were missing.
    fn __advance(&mut self, n: usize) -> usize {
        advance_by_search(self, n)
    }

    fn next(&mut self) -> Option<Self::Item>;

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, None)
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        if self.__advance(n) == 0 {
            self.next()
        } else {
            None
        }
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    fn step_by(self, step: usize) -> StepBy<Self>
    where
        Self: Sized,
    {
        StepBy::new(self, step)
    }
    fn chain<U: IntoIterator<Item = Self::Item>>(self, other: U) -> Chain<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Chain::new(self, other.into_iter())
    }
    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Zip::new(self, other.into_iter())
    }
    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F>
    where
        Self: Sized,
    {
        Map { iter: self, f }
    }
    fn filter<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> Filter<Self, P>
    where
        Self: Sized,
    {
        Filter {
            iter: self,
            predicate,
        }
    }
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Self, F>
    where
        Self: Sized,
    {
        FilterMap { iter: self, f }
    }
    fn enumerate(self) -> Enumerate<Self>
    where
        Self: Sized,
    {
        Enumerate {
            iter: self,
            count: 0,
        }
    }
    fn peekable(self) -> Peekable<Self>
    where
        Self: Sized,
    {
        Peekable {
            iter: self,
            peeked: None,
        }
    }
    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> SkipWhile<Self, P>
    where
        Self: Sized,
    {
        SkipWhile {
            iter: self,
            predicate,
            started: false,
        }
    }
    fn take_while<P: FnMut(&Self::Item) -> bool>(self, predicate: P) -> TakeWhile<Self, P>
    where
        Self: Sized,
    {
        TakeWhile {
            iter: self,
            predicate,
            stopped: false,
        }
    }
    fn map_while<B, P: FnMut(Self::Item) -> Option<B>>(self, f: P) -> MapWhile<Self, P>
    where
        Self: Sized,
    {
        MapWhile { iter: self, f }
    }
    fn skip(self, n: usize) -> Skip<Self>
    where
        Self: Sized,
    {
        Skip::new(self, n)
    }
    fn take(self, n: usize) -> Take<Self>
    where
        Self: Sized,
    {
        Take::new(self, n)
    }
    fn scan<St, B, F: FnMut(&mut St, Self::Item) -> Option<B>>(
        self,
        state: St,
        f: F,
    ) -> Scan<Self, St, F>
    where
        Self: Sized,
    {
        Scan {
            iter: self,
            state,
            f,
        }
    }
    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> FlatMap<Self, U, F>
    where
        Self: Sized,
    {
        FlatMap::new(Map { iter: self, f })
    }
    fn flatten(self) -> Flatten<Self>
    where
        Self: Sized,
        Self::Item: IntoIterator,
    {
        Flatten::new(self)
    }
    fn fuse(self) -> Fuse<Self>
    where
        Self: Sized,
    {
        Fuse { iter: Some(self) }
    }
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F>
    where
        Self: Sized,
    {
        Inspect { iter: self, f }
    }
    fn rev(self) -> Rev<Self>
    where
        Self: Sized + DoubleEndedIterator,
    {
        Rev { iter: self }
    }
    fn copied<'a, T: Copy>(self) -> Copied<Self>
    where
        Self: Sized + Iterator<Item = &'a T>,
    {
        Copied { iter: self }
    }
    fn cloned<'a, T: Clone>(self) -> Cloned<Self>
    where
        Self: Sized + Iterator<Item = &'a T>,
    {
        Cloned { iter: self }
    }
    fn cycle(self) -> Cycle<Self>
    where
        Self: Sized + Clone,
    {
        Cycle {
            original: Self::clone(&self),
            iter: self,
        }
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, init: B, mut f: F) -> B
    where
        Self: Sized,
    {
        let mut folded = init;
        while let Some(item) = self.next() {
            folded = f(folded, item);
        }
        folded
    }

    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(&mut self, init: B, f: F) -> R
    where
        Self: Sized,
    {
        try_fold_by_search(self, init, f)
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut f: F)
    where
        Self: Sized,
    {
        self.fold((), move |_: (), item: Self::Item| f(item))
    }

    fn try_for_each<F: FnMut(Self::Item) -> R, R: Try<Output = ()>>(&mut self, mut f: F) -> R
    where
        Self: Sized,
    {
        try_fold_by_search(self, (), move |_: (), item: Self::Item| f(item))
    }

    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, f: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let first = self.next()?;
        Some(self.fold(first, f))
    }

    fn count(self) -> usize
    where
        Self: Sized,
    {
        self.fold(0usize, |count: usize, _: Self::Item| count.wrapping_add(1))
    }

    fn last(self) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.fold(None, |_: Option<Self::Item>, item: Self::Item| Some(item))
    }

    fn sum<S: Sum<Self::Item>>(self) -> S
    where
        Self: Sized,
    {
        S::sum(self)
    }
    fn product<P: Product<Self::Item>>(self) -> P
    where
        Self: Sized,
    {
        P::product(self)
    }
    fn collect<B: FromIterator<Self::Item>>(self) -> B
    where
        Self: Sized,
    {
        B::from_iter(self)
    }

    fn partition<B: Default + Extend<Self::Item>, F: FnMut(&Self::Item) -> bool>(
        self,
        mut f: F,
    ) -> (B, B)
    where
        Self: Sized,
    {
        let (mut chosen, mut others) = (B::default(), B::default());
        self.fold((), |_: (), item: Self::Item| {
            let side = if f(&item) { &mut chosen } else { &mut others };
            B::extend(side, Some(item));
        });
        (chosen, others)
    }

    fn unzip<A, B, FromA: Default + Extend<A>, FromB: Default + Extend<B>>(self) -> (FromA, FromB)
    where
        Self: Sized + Iterator<Item = (A, B)>,
    {
        let mut both = (FromA::default(), FromB::default());
        <(FromA, FromB) as Extend<(A, B)>>::extend(&mut both, self);
        both
    }

    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        self.__find_map(move |item: Self::Item| (!f(item)).then_some(()))
            .is_none()
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        self.__find_map(move |item: Self::Item| f(item).then_some(()))
            .is_some()
    }

    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.__find_map(move |item: Self::Item| predicate(&item).then_some(item))
    }

    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, f: F) -> Option<B>
    where
        Self: Sized,
    {
        self.__find_map(f)
    }

    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<usize>
    where
        Self: Sized,
    {
        let mut index = 0usize;
        self.__find_map(move |item: Self::Item| {
            let here = index;
            index = here.wrapping_add(1);
            predicate(item).then_some(here)
        })
    }

    fn rposition<P: FnMut(Self::Item) -> bool>(&mut self, mut predicate: P) -> Option<usize>
    where
        Self: Sized + ExactSizeIterator + DoubleEndedIterator,
    {
        let mut index = Self::len(self);
        self.__rfind_map(move |item: Self::Item| {
            index = index.wrapping_sub(1);
            predicate(item).then_some(index)
        })
    }

    fn max(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.max_by(<Self::Item as Ord>::cmp)
    }
    fn min(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.min_by(<Self::Item as Ord>::cmp)
    }

    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
        self,
        mut compare: F,
    ) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |best: Self::Item, item: Self::Item| cmp::max_by(best, item, &mut compare))
    }

    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
        self,
        mut compare: F,
    ) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |best: Self::Item, item: Self::Item| cmp::min_by(best, item, &mut compare))
    }

    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let keyed = self.map(move |item: Self::Item| (key(&item), item));
        Some(keyed.max_by(compare_keys::<B, Self::Item>)?.1)
    }

    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let keyed = self.map(move |item: Self::Item| (key(&item), item));
        Some(keyed.min_by(compare_keys::<B, Self::Item>)?.1)
    }

    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self: Sized,
        Self::Item: Ord,
    {
        let compare = |a: Self::Item, b: Self::Item| Some(<Self::Item as Ord>::cmp(&a, &b));
        compare_by(self, other.into_iter(), compare).unwrap_unchecked()
    }

    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        compare_by(self, other.into_iter(), |a: Self::Item, b: I::Item| {
            <Self::Item as PartialOrd<I::Item>>::partial_cmp(&a, &b)
        })
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        let other = other.into_iter();
        if Self::__EXACT
            && <I::IntoIter as Iterator>::__EXACT
            && self.size_hint().1 != other.size_hint().1
        {
            return false;
        }
        let compare = |a: Self::Item, b: I::Item| (a == b).then_some(Ordering::Equal);
        matches!(compare_by(self, other, compare), Some(Ordering::Equal))
    }

    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        !Iterator::eq(self, other)
    }
    fn lt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        Iterator::partial_cmp(self, other).is_some_and(Ordering::is_lt)
    }
    fn le<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        Iterator::partial_cmp(self, other).is_some_and(Ordering::is_le)
    }
    fn gt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        Iterator::partial_cmp(self, other).is_some_and(Ordering::is_gt)
    }
    fn ge<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        Iterator::partial_cmp(self, other).is_some_and(Ordering::is_ge)
    }

    fn is_sorted(self) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd,
    {
        self.is_sorted_by(|a: &Self::Item, b: &Self::Item| *a <= *b)
    }

    fn is_sorted_by<F: FnMut(&Self::Item, &Self::Item) -> bool>(mut self, mut in_order: F) -> bool
    where
        Self: Sized,
    {
        let Some(mut previous) = self.next() else {
            return true;
        };
        let previous = &mut previous;
        self.all(move |item: Self::Item| {
            let holds = in_order(previous, &item);
            if holds {
                *previous = item;
            }
            holds
        })
    }

    fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool
    where
        Self: Sized,
    {
        self.map(key).is_sorted()
    }
}

fn compare_keys<K: Ord, T>(a: &(K, T), b: &(K, T)) -> Ordering {
    <K as Ord>::cmp(&a.0, &b.0)
}
