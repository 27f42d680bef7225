//! Parameters that partition a buffer, so that each thread has several elements of its own.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut};

use super::primitives::offset;

/// A thread's own `len / threads` consecutive elements. It dereferences to a slice.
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
        let (first, stride) = (self.first, self.stride);
        // SAFETY: each `k` is in bounds, and the iterator borrows `self`.
        (0..self.len).map(move |k: usize| unsafe { &*element(first, stride, k) })
    }

    /// This thread's elements, in order, for writing.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        let (first, stride) = (self.first, self.stride);
        // SAFETY: each `k` is in bounds and comes once, and the iterator borrows `self` exclusively.
        (0..self.len).map(move |k: usize| unsafe { &mut *element(first, stride, k) })
    }

    #[track_caller]
    fn address(&self, k: usize) -> *mut T {
        let len = self.len;
        assert!(
            k < len,
            "index out of bounds: the len is {len} but the index is {k}"
        );
        // SAFETY: `k` is in bounds.
        unsafe { element(self.first, self.stride, k) }
    }
}

/// # Safety
///
/// Element `k` must be in the same buffer as `first`.
unsafe fn element<T>(first: *mut T, stride: usize, k: usize) -> *mut T {
    // SAFETY: the caller keeps the result within the buffer.
    unsafe { offset::<T>(first, k.wrapping_mul(stride) as isize) }
}

impl<T> Index<usize> for Strided<'_, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, k: usize) -> &T {
        // SAFETY: the element belongs to this thread.
        unsafe { &*self.address(k) }
    }
}

impl<T> IndexMut<usize> for Strided<'_, T> {
    #[track_caller]
    fn index_mut(&mut self, k: usize) -> &mut T {
        // SAFETY: the element belongs to this thread, and `self` is borrowed exclusively.
        unsafe { &mut *self.address(k) }
    }
}
