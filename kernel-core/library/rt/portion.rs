//! Parameters that give each thread several elements of its own.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut};

pub struct Chunk<'a, T>(pub(crate) &'a mut [T]);

impl<T> Deref for Chunk<'_, T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &*self.0
    }
}

impl<T> DerefMut for Chunk<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut *self.0
    }
}

pub struct Strided<'a, T> {
    first: *mut T,
    stride: usize,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Strided<'_, T> {
    pub(crate) fn new(first: *mut T, stride: usize, len: usize) -> Self {
        Strided {
            first,
            stride,
            len,
            borrow: PhantomData,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        let (first, stride) = (self.first, self.stride);
        (0..self.len).map(move |k: usize| &*element(first, stride, k))
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        let (first, stride) = (self.first, self.stride);
        (0..self.len).map(move |k: usize| &mut *element(first, stride, k))
    }

    fn address(&self, k: usize) -> *mut T {
        assert!(
            k < self.len,
            "index out of bounds: the len is {} but the index is {}",
            self.len,
            k
        );
        element(self.first, self.stride, k)
    }
}

fn element<T>(first: *mut T, stride: usize, k: usize) -> *mut T {
    core::intrinsics::offset::<T>(first, k.wrapping_mul(stride) as isize)
}

impl<T> Index<usize> for Strided<'_, T> {
    type Output = T;
    fn index(&self, k: usize) -> &T {
        &*self.address(k)
    }
}

impl<T> IndexMut<usize> for Strided<'_, T> {
    fn index_mut(&mut self, k: usize) -> &mut T {
        &mut *self.address(k)
    }
}
