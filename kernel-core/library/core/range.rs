//! The range types of `core::range`, which are `Copy` and are not iterators themselves.

use crate::iter::{FusedIterator, Step};
use crate::ops::Bound::{self, Included};
use crate::ops::{self, RangeBounds};
use crate::slice::{DisjointIndex, SliceIndex};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RangeInclusive<Idx> {
    pub start: Idx,
    pub last: Idx,
}

impl<Idx: PartialOrd> RangeInclusive<Idx> {
    pub fn contains<U>(&self, item: &U) -> bool
    where
        Idx: PartialOrd<U>,
        U: ?Sized + PartialOrd<Idx>,
    {
        <Self as RangeBounds<Idx>>::contains::<U>(self, item)
    }
    pub fn is_empty(&self) -> bool {
        !(self.start <= self.last)
    }
}

impl<Idx: Step> RangeInclusive<Idx> {
    pub fn iter(&self) -> RangeInclusiveIter<Idx> {
        RangeInclusiveIter(self.start..=self.last)
    }
}

impl<T> RangeBounds<T> for RangeInclusive<T> {
    fn start_bound(&self) -> Bound<&T> {
        Included(&self.start)
    }
    fn end_bound(&self) -> Bound<&T> {
        Included(&self.last)
    }
}

impl<T> RangeBounds<T> for RangeInclusive<&T> {
    fn start_bound(&self) -> Bound<&T> {
        Included(self.start)
    }
    fn end_bound(&self) -> Bound<&T> {
        Included(self.last)
    }
}

impl<T> From<RangeInclusive<T>> for ops::RangeInclusive<T> {
    fn from(range: RangeInclusive<T>) -> Self {
        range.start..=range.last
    }
}

impl<T> From<ops::RangeInclusive<T>> for RangeInclusive<T> {
    fn from(range: ops::RangeInclusive<T>) -> Self {
        assert!(
            !range.exhausted,
            "attempted to convert from an exhausted `legacy::RangeInclusive` (unspecified behavior)"
        );
        RangeInclusive {
            start: range.start,
            last: range.end,
        }
    }
}

impl<S: ?Sized> SliceIndex<S> for RangeInclusive<usize>
where
    ops::RangeInclusive<usize>: SliceIndex<S, Output = S>,
{
    type Output = S;

    fn __fits(&self, slice: &S) -> bool {
        SliceIndex::<S>::__fits(&(self.start..=self.last), slice)
    }
    fn __fail(&self, slice: &S) -> ! {
        SliceIndex::<S>::__fail(&(self.start..=self.last), slice)
    }
    fn __place(&self, slice: &S) -> *mut S {
        SliceIndex::<S>::__place(&(self.start..=self.last), slice)
    }
}

impl DisjointIndex for RangeInclusive<usize> {
    fn __covers(&self) -> Option<ops::Range<usize>> {
        (self.start..=self.last).__covers()
    }
}

impl<A: Step> IntoIterator for RangeInclusive<A> {
    type Item = A;
    type IntoIter = RangeInclusiveIter<A>;

    fn into_iter(self) -> RangeInclusiveIter<A> {
        self.iter()
    }
}

#[derive(Clone, Debug)]
pub struct RangeInclusiveIter<A>(ops::RangeInclusive<A>);

impl<A: Step> Iterator for RangeInclusiveIter<A> {
    type Item = A;
    const __EXACT: bool = true;

    fn next(&mut self) -> Option<A> {
        self.0.next()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
    fn __advance(&mut self, n: usize) -> usize {
        self.0.__advance(n)
    }
    fn nth(&mut self, n: usize) -> Option<A> {
        self.0.nth(n)
    }
    fn count(self) -> usize {
        self.0.count()
    }
    fn last(self) -> Option<A> {
        self.0.last()
    }
    fn min(mut self) -> Option<A> {
        self.0.next()
    }
    fn max(self) -> Option<A> {
        self.0.last()
    }
    fn is_sorted(self) -> bool {
        true
    }
}

impl<A: Step> DoubleEndedIterator for RangeInclusiveIter<A> {
    fn next_back(&mut self) -> Option<A> {
        self.0.next_back()
    }
    fn __advance_back(&mut self, n: usize) -> usize {
        self.0.__advance_back(n)
    }
    fn nth_back(&mut self, n: usize) -> Option<A> {
        self.0.nth_back(n)
    }
}

#[each(T in [i8, u8])]
impl ExactSizeIterator for RangeInclusiveIter<T> {}

impl<A: Step> FusedIterator for RangeInclusiveIter<A> {}

impl<Idx: crate::fmt::Debug> crate::fmt::Debug for RangeInclusive<Idx> {
    fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
        crate::fmt::Debug::fmt(&(&self.start..=&self.last), f)
    }
}
