//! Putting one element in its sorted place, with none greater before it and none less after it.

use super::{element, exchange, heap_sort, insertion_sort};
use crate::slice::subslice;

/// Up to this length the host sorts the whole slice by insertion.
const SHORT: usize = 16;

/// Partitions around the median of three elements, and returns the pivot's index. Equal elements go to
/// both sides, so a slice with many of them is still halved.
fn partition<T, F: FnMut(&T, &T) -> bool>(slice: &[T], less: &mut F) -> usize {
    let at = |index: usize| element(slice, index);
    let (middle, last) = (slice.len() / 2, slice.len() - 1);
    for (a, b) in [(middle, 0), (0, last), (middle, 0)] {
        if less(&*at(b), &*at(a)) {
            exchange(at(a), at(b));
        }
    }
    let (mut low, mut high) = (1, last);
    loop {
        while low <= high && less(&*at(low), &*at(0)) {
            low += 1;
        }
        while low <= high && less(&*at(0), &*at(high)) {
            high -= 1;
        }
        if low >= high {
            exchange(at(0), at(high));
            return high;
        }
        exchange(at(low), at(high));
        (low, high) = (low + 1, high - 1);
    }
}

/// Introselect: quickselect, which falls back to heapsort after too many poor pivots.
fn quickselect<T, F: FnMut(&T, &T) -> bool>(slice: &[T], index: usize, less: &mut F) {
    let (mut start, mut end) = (0, slice.len());
    for _ in 0..2 * (slice.len().ilog2() + 1) {
        let part = &*subslice(slice, start, end - start);
        if part.len() <= SHORT {
            return insertion_sort(part, less);
        }
        let pivot = start + partition(part, less);
        if pivot == index {
            return;
        }
        (start, end) = if pivot < index {
            (pivot + 1, end)
        } else {
            (start, pivot)
        };
    }
    heap_sort(&*subslice(slice, start, end - start), less)
}

pub fn select<'a, T, F: FnMut(&T, &T) -> bool>(
    slice: &'a mut [T],
    index: usize,
    less: &mut F,
) -> (&'a mut [T], &'a mut T, &'a mut [T]) {
    let len = slice.len();
    assert!(
        index < len,
        "partition_at_index index {} greater than length of slice {}",
        index,
        len
    );
    if size_of::<T>() != 0 && (index == 0 || index == len - 1) {
        // Selecting at either end takes the first minimum or maximum.
        let mut best = 0;
        for next in 1..len {
            let (a, b) = if index == 0 {
                (next, best)
            } else {
                (best, next)
            };
            if less(&*element(slice, a), &*element(slice, b)) {
                best = next;
            }
        }
        exchange(element(slice, best), element(slice, index));
    } else if size_of::<T>() != 0 {
        quickselect(slice, index, less);
    }
    let (before, rest) = slice.split_at_mut_unchecked(index);
    let (chosen, after) = rest.split_first_mut().unwrap_unchecked();
    (before, chosen, after)
}
