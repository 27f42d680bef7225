//! Parameters that give each thread several elements of its own.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A thread's own run of `len / threads` neighbouring elements. It dereferences to a slice.
pub struct Chunk<'a, T>(pub(super) &'a mut [T]);

impl<T> Deref for Chunk<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> DerefMut for Chunk<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0
    }
}

/// A thread's own elements `index()`, `index() + threads` and so on, whose accesses coalesce on a GPU.
pub struct Strided<'a, T> {
    first: *mut T,
    stride: usize,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Strided<'_, T> {
    /// # Safety
    ///
    /// The `len` elements, `stride` apart from `first`, must be borrowed exclusively for the lifetime.
    pub(super) unsafe fn new(first: *mut T, stride: usize, len: usize) -> Self {
        Strided {
            first,
            stride,
            len,
            borrow: PhantomData,
        }
    }

    /// How many elements this thread has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether this thread has no element.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// This thread's elements, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len).map(move |k| &self[k])
    }

    /// This thread's elements, in order, for writing.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        // SAFETY: `self` is borrowed exclusively, and the range gives each element once.
        (0..self.len).map(move |k| unsafe { &mut *self.address(k) })
    }

    #[track_caller]
    fn address(&self, k: usize) -> *mut T {
        let len = self.len;
        assert!(
            k < len,
            "index out of bounds: the len is {len} but the index is {k}"
        );
        self.first.wrapping_add(k * self.stride)
    }
}

impl<T> Index<usize> for Strided<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, k: usize) -> &T {
        // SAFETY: the element is one of ours.
        unsafe { &*self.address(k) }
    }
}

impl<T> IndexMut<usize> for Strided<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, k: usize) -> &mut T {
        // SAFETY: the element is one of ours, and `self` is borrowed exclusively.
        unsafe { &mut *self.address(k) }
    }
}
