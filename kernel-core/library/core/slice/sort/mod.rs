//! Sorting in place, without recursion.
//!
//! Elements move only by swaps, and no index depends on the comparator being consistent. So whatever it answers,
//! the slice keeps its elements.

#[wanted_by(select)]
#[no_overflow_checks]
mod select;
#[no_overflow_checks]
mod stable;

use super::{element, exchange};
use crate::cmp::Ordering;

/// Up to this length the host's sorts make exactly the comparisons of `insertion_sort`.
const SHORT: usize = 20;

/// Every access is at a loop counter, so that a short array can stay in registers once the loops are unrolled.
fn insertion_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    for sorted in 1..slice.len() {
        for place in (0..sorted).rev() {
            let (before, item) = (element(slice, place), element(slice, place.wrapping_add(1)));
            if !less(&*item, &*before) {
                break;
            }
            exchange(before, item);
        }
    }
}

fn sift_down<T, F: FnMut(&T, &T) -> bool>(slice: &[T], root: usize, end: usize, less: &mut F) {
    let mut parent = root;
    while parent < end >> 1u32 {
        let left = parent.wrapping_mul(2).wrapping_add(1);
        let right = left.wrapping_add(1);
        let child = if right < end && less(&*element(slice, left), &*element(slice, right)) {
            right
        } else {
            left
        };
        if !less(&*element(slice, parent), &*element(slice, child)) {
            return;
        }
        exchange(element(slice, parent), element(slice, child));
        parent = child;
    }
}

fn heap_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    for root in (0..slice.len() >> 1u32).rev() {
        sift_down(slice, root, slice.len(), less);
    }
    for end in (1..slice.len()).rev() {
        exchange(element(slice, 0), element(slice, end));
        sift_down(slice, 0, end, less);
    }
}

fn unstable_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    if size_of::<T>() == 0 {
        return;
    }
    if slice.len() <= SHORT {
        insertion_sort(slice, less)
    } else {
        heap_sort(slice, less)
    }
}

fn stable_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    if size_of::<T>() == 0 {
        return;
    }
    if slice.len() <= stable::BREAK_EVEN {
        insertion_sort(slice, less)
    } else {
        stable::block_merge_sort(slice, less)
    }
}

impl<T> [T] {
    pub fn sort(&mut self)
    where
        T: Ord,
    {
        stable_sort::<T, _>(self, &mut |a: &T, b: &T| *a < *b)
    }
    pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        stable_sort::<T, _>(self, &mut |a: &T, b: &T| compare(a, b).is_lt())
    }
    pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        stable_sort::<T, _>(self, &mut |a: &T, b: &T| key(a) < key(b))
    }
    pub fn sort_unstable(&mut self)
    where
        T: Ord,
    {
        unstable_sort::<T, _>(self, &mut |a: &T, b: &T| *a < *b)
    }
    pub fn sort_unstable_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        unstable_sort::<T, _>(self, &mut |a: &T, b: &T| compare(a, b).is_lt())
    }
    pub fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        unstable_sort::<T, _>(self, &mut |a: &T, b: &T| key(a) < key(b))
    }
    pub fn select_nth_unstable(&mut self, index: usize) -> (&mut [T], &mut T, &mut [T])
    where
        T: Ord,
    {
        select::select::<T, _>(self, index, &mut |a: &T, b: &T| *a < *b)
    }
    pub fn select_nth_unstable_by<F: FnMut(&T, &T) -> Ordering>(
        &mut self,
        index: usize,
        mut compare: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select::select::<T, _>(self, index, &mut |a: &T, b: &T| compare(a, b).is_lt())
    }
    pub fn select_nth_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(
        &mut self,
        index: usize,
        mut key: F,
    ) -> (&mut [T], &mut T, &mut [T]) {
        select::select::<T, _>(self, index, &mut |a: &T, b: &T| key(a) < key(b))
    }
}
