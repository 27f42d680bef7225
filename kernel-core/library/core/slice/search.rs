//! Finding elements, and testing whether a slice is sorted.

use super::{element, equal, subslice, tail};
use crate::cmp::Ordering;

/// A slice or an array.
pub trait SlicePattern {
    type Item;
    fn __elements(&self) -> &[Self::Item];
}

impl<T> SlicePattern for [T] {
    type Item = T;
    fn __elements(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> SlicePattern for [T; N] {
    type Item = T;
    fn __elements(&self) -> &[T] {
        self
    }
}

impl<T> [T] {
    pub fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item: &T| *item == *wanted)
    }

    pub fn starts_with(&self, prefix: &[T]) -> bool
    where
        T: PartialEq,
    {
        prefix.len() <= self.len() && equal(prefix, &*subslice(self, 0, prefix.len()))
    }

    pub fn ends_with(&self, suffix: &[T]) -> bool
    where
        T: PartialEq,
    {
        suffix.len() <= self.len()
            && equal(suffix, &*tail(self, self.len().wrapping_sub(suffix.len())))
    }

    pub fn strip_prefix<P: SlicePattern<Item = T> + ?Sized>(&self, prefix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let prefix = P::__elements(prefix);
        let (head, rest) = self.split_at_checked(prefix.len())?;
        equal(head, prefix).then_some(rest)
    }

    pub fn strip_suffix<P: SlicePattern<Item = T> + ?Sized>(&self, suffix: &P) -> Option<&[T]>
    where
        T: PartialEq,
    {
        let suffix = P::__elements(suffix);
        let (rest, end) = self.split_at_unchecked(self.len().checked_sub(suffix.len())?);
        equal(end, suffix).then_some(rest)
    }

    pub fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        self.binary_search_by(|item: &T| <T as Ord>::cmp(item, wanted))
    }

    /// Probes the same elements as std, so it finds the last of equal ones. The number of steps depends only
    /// on the length.
    pub fn binary_search_by<'a, F: FnMut(&'a T) -> Ordering>(
        &'a self,
        mut compare: F,
    ) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let (mut first, mut candidates) = (0usize, self.len());
        while candidates > 1 {
            let half = candidates >> 1u32;
            let probe = first.wrapping_add(half);
            if compare(&*element(self, probe)).is_le() {
                first = probe;
            }
            candidates = candidates.wrapping_sub(half);
        }
        let order = compare(&*element(self, first));
        if order.is_eq() {
            Ok(first)
        } else {
            Err(first.wrapping_add(order.is_lt() as usize))
        }
    }

    pub fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        &'a self,
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize> {
        self.binary_search_by(|item: &T| <B as Ord>::cmp(&key(item), wanted))
    }

    pub fn partition_point<P: FnMut(&T) -> bool>(&self, mut predicate: P) -> usize {
        match self.binary_search_by(|item: &T| {
            if predicate(item) {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        }) {
            Ok(at) | Err(at) => at,
        }
    }

    /// std compares a long slice in fixed-size chunks, and finishes a chunk even after a pair is out of order.
    pub fn is_sorted(&self) -> bool
    where
        T: PartialOrd,
    {
        const RUN: usize = 32;
        let in_order = |pair: usize| *element(self, pair) <= *element(self, pair.wrapping_add(1));
        let pairs = self.len().saturating_sub(1);
        let Some(bad) = (0..pairs).find(|pair: &usize| !in_order(*pair)) else {
            return true;
        };
        let run_end = (bad | (RUN - 1)).wrapping_add(1);
        if run_end < pairs {
            for pair in bad.wrapping_add(1)..run_end {
                in_order(pair);
            }
        }
        false
    }

    pub fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(&'a self, mut in_order: F) -> bool {
        (1..self.len())
            .all(|i: usize| in_order(&*element(self, i.wrapping_sub(1)), &*element(self, i)))
    }

    pub fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(&'a self, key: F) -> bool {
        self.iter().is_sorted_by_key(key)
    }
}
