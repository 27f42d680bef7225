//! Iteration over arrays.

use super::element;
use crate::iter::{FusedIterator, exactly};
use crate::mem::ManuallyDrop;
use crate::{intrinsics, slice};

/// Owns the elements in `index..end`.
pub struct IntoIter<T, const N: usize> {
    array: ManuallyDrop<[T; N]>,
    index: usize,
    end: usize,
}

impl<T, const N: usize> IntoIter<T, N> {
    pub fn new(array: [T; N]) -> Self {
        IntoIter {
            array: ManuallyDrop::new(array),
            index: 0,
            end: N,
        }
    }
    pub fn as_slice(&self) -> &[T] {
        &*self.subslice(self.index, self.left())
    }
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut *self.subslice(self.index, self.left())
    }

    fn left(&self) -> usize {
        self.end.wrapping_sub(self.index)
    }
    fn place(&self, index: usize) -> *mut T {
        element::<T, N>(&*self.array, index)
    }
    fn subslice(&self, start: usize, len: usize) -> *mut [T] {
        intrinsics::slice_from_parts::<T>(self.place(start), len)
    }
    fn drop_run(&mut self, start: usize, len: usize) {
        if intrinsics::needs_drop::<T>() {
            intrinsics::drop_in_place(self.subslice(start, len));
        }
    }
}

impl<T, const N: usize> Default for IntoIter<T, N> {
    fn default() -> Self {
        IntoIter {
            array: intrinsics::uninit(),
            index: 0,
            end: 0,
        }
    }
}

impl<T, const N: usize> Drop for IntoIter<T, N> {
    fn drop(&mut self) {
        self.drop_run(self.index, self.left());
    }
}

impl<T: Clone, const N: usize> Clone for IntoIter<T, N> {
    fn clone(&self) -> Self {
        let copy = IntoIter::<T, N> {
            array: intrinsics::uninit(),
            index: self.index,
            end: self.end,
        };
        for index in self.index..self.end {
            copy.place(index).write(T::clone(&*self.place(index)));
        }
        copy
    }
}

impl<T, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;
    const __EXACT: bool = true;
    const __INDEXED_IN_FOLD: bool = !intrinsics::needs_drop::<T>() && intrinsics::is_copy::<T>();
    const __SINGLE: bool = N <= 1;

    fn next(&mut self) -> Option<T> {
        let index = self.index;
        if index < self.end {
            self.index = index.wrapping_add(1);
            Some(self.place(index).read())
        } else {
            None
        }
    }

    fn __item_at(&mut self, index: usize) -> T {
        self.place(self.index.wrapping_add(index)).read()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.left())
    }

    fn __advance(&mut self, n: usize) -> usize {
        let taken = n.min(self.left());
        self.drop_run(self.index, taken);
        self.index = self.index.wrapping_add(taken);
        n.wrapping_sub(taken)
    }

    fn count(self) -> usize {
        self.left()
    }
    fn last(mut self) -> Option<T> {
        self.next_back()
    }
}

impl<T, const N: usize> DoubleEndedIterator for IntoIter<T, N> {
    fn next_back(&mut self) -> Option<T> {
        if self.index < self.end {
            self.end = self.end.wrapping_sub(1);
            Some(self.place(self.end).read())
        } else {
            None
        }
    }

    fn __advance_back(&mut self, n: usize) -> usize {
        let taken = n.min(self.left());
        self.end = self.end.wrapping_sub(taken);
        self.drop_run(self.end, taken);
        n.wrapping_sub(taken)
    }
}

impl<T, const N: usize> ExactSizeIterator for IntoIter<T, N> {
    fn len(&self) -> usize {
        self.left()
    }
}
impl<T, const N: usize> FusedIterator for IntoIter<T, N> {}

impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = IntoIter<T, N>;
    const __LEN: Option<usize> = Some(N);

    fn into_iter(self) -> IntoIter<T, N> {
        IntoIter::new(self)
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a [T; N] {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;
    const __LEN: Option<usize> = Some(N);

    fn into_iter(self) -> slice::Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a mut [T; N] {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;
    const __LEN: Option<usize> = Some(N);

    fn into_iter(self) -> slice::IterMut<'a, T> {
        self.iter_mut()
    }
}
