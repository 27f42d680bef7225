//! Moving and overwriting elements.

use super::{element, exchange, index, subslice, tail};
use crate::mem::MaybeUninit;
use crate::ops::RangeBounds;
use crate::{intrinsics, ptr};

/// Copies whole elements with their padding, so that the optimiser knows their alignment.
fn copy_all<T>(source: &[T], destination: &[T]) {
    assert!(
        source.len() == destination.len(),
        "copy_from_slice: source slice length ({}) does not match destination slice length ({})",
        source.len(),
        destination.len()
    );
    if size_of::<T>() == 0 {
        return;
    }
    for i in 0..destination.len() {
        let bytes = intrinsics::read(element(source, i) as *const MaybeUninit<T>);
        intrinsics::write(element(destination, i) as *mut MaybeUninit<T>, bytes);
    }
}

fn check_lengths(a: usize, b: usize) {
    assert!(
        a == b,
        "destination and source slices have different lengths"
    );
}

impl<T> [T] {
    pub fn swap(&mut self, a: usize, b: usize) {
        exchange::<T>(&mut self[a], &mut self[b])
    }

    pub fn reverse(&mut self) {
        let last = self.len().wrapping_sub(1);
        for i in 0..self.len() >> 1u32 {
            exchange(element(self, i), element(self, last.wrapping_sub(i)));
        }
    }

    pub fn rotate_left(&mut self, mid: usize) {
        assert!(mid <= self.len(), "assertion failed: mid <= self.len()");
        if size_of::<T>() == 0 {
            return;
        }
        (*subslice(self, 0, mid)).reverse();
        (*tail(self, mid)).reverse();
        self.reverse();
    }

    pub fn rotate_right(&mut self, k: usize) {
        assert!(k <= self.len(), "assertion failed: k <= self.len()");
        self.rotate_left(self.len().wrapping_sub(k));
    }

    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        let Some(last) = self.len().checked_sub(1) else {
            return;
        };
        for i in 0..last {
            T::clone_from(&mut *element(self, i), &value);
        }
        *element(self, last) = value;
    }

    pub fn fill_with<F: FnMut() -> T>(&mut self, mut f: F) {
        for i in 0..self.len() {
            *element(self, i) = f();
        }
    }

    pub fn copy_from_slice(&mut self, source: &[T])
    where
        T: Copy,
    {
        copy_all(source, self)
    }

    pub fn clone_from_slice(&mut self, source: &[T])
    where
        T: Clone,
    {
        if intrinsics::is_trivial_clone::<T>() {
            return copy_all(source, self);
        }
        check_lengths(source.len(), self.len());
        for i in 0..self.len() {
            T::clone_from(&mut *element(self, i), &*element(source, i));
        }
    }

    pub fn copy_within<R: RangeBounds<usize>>(&mut self, source: R, destination: usize)
    where
        T: Copy,
    {
        let range = index::resolve(&source, self.len());
        let count = range.end.wrapping_sub(range.start);
        assert!(
            destination <= self.len().wrapping_sub(count),
            "dest is out of bounds"
        );
        intrinsics::copy::<T>(
            element(self, range.start),
            element(self, destination),
            count,
        );
    }

    pub fn swap_with_slice(&mut self, other: &mut [T]) {
        check_lengths(self.len(), other.len());
        ptr::swap_nonoverlapping(self.as_mut_ptr(), other.as_mut_ptr(), self.len());
    }
}
