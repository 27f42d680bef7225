//! Sorting in place.

use super::element;
use crate::cmp::Ordering;
use crate::{intrinsics, ptr};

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
            ptr::swap(before, item);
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
        ptr::swap(element(slice, parent), element(slice, child));
        parent = child;
    }
}

fn heap_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    for root in (0..slice.len() >> 1u32).rev() {
        sift_down(slice, root, slice.len(), less);
    }
    for end in (1..slice.len()).rev() {
        ptr::swap(element(slice, 0), element(slice, end));
        sift_down(slice, 0, end, less);
    }
}

/// Racy reads give some fixed number for padding.
fn same_bytes<T>(a: *mut T, b: *mut T) -> bool {
    (0..size_of::<T>()).all(|i: usize| {
        intrinsics::racy_read((a as *const u8).add(i))
            == intrinsics::racy_read((b as *const u8).add(i))
    })
}

fn unstable_sort<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) {
    if slice.len() <= SHORT {
        return insertion_sort(slice, less);
    }
    heap_sort(slice, less);
    // The host orders the ties of a long slice in a way of its own. Stop rather than give another answer.
    for i in 1..slice.len() {
        let (a, b) = (element(slice, i.wrapping_sub(1)), element(slice, i));
        assert!(
            same_bytes(a, b) || less(&*a, &*b),
            "an unstable sort of more than 20 elements met different elements that compare equal, \
             whose order on a device would not be the host's; use `sort`, `sort_by` or `sort_by_key`"
        );
    }
}

impl<T> [T] {
    pub fn sort(&mut self)
    where
        T: Ord,
    {
        insertion_sort::<T, _>(self, &mut |a: &T, b: &T| *a < *b)
    }
    pub fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F) {
        insertion_sort::<T, _>(self, &mut |a: &T, b: &T| compare(a, b).is_lt())
    }
    pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(&mut self, mut key: F) {
        insertion_sort::<T, _>(self, &mut |a: &T, b: &T| key(a) < key(b))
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
}
