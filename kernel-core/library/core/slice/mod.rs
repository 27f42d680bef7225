//! Slices.
//!
//! The library is not borrow-checked, so a method and its `_mut` form share one helper that returns raw pointers.

mod compare;
mod counted;
mod edit;
mod index;
mod parts;
mod search;
mod sort;
mod split;

pub(crate) use self::compare::equal;
pub use self::counted::{
    ArrayWindows, Chunks, ChunksExact, ChunksExactMut, ChunksMut, Iter, IterMut, RChunks,
    RChunksExact, RChunksExactMut, RChunksMut, Windows,
};
pub(crate) use self::index::DisjointIndex;
pub use self::index::{GetDisjointMutError, SliceIndex};
pub use self::split::{
    ChunkBy, ChunkByMut, RSplit, RSplitMut, RSplitN, RSplitNMut, Split, SplitInclusive,
    SplitInclusiveMut, SplitMut, SplitN, SplitNMut,
};
use crate::ops::Range;
use crate::{intrinsics, ptr};

pub type EscapeAscii<'a> = crate::ascii::escape::EscapeAscii<'a>;

pub unsafe fn from_raw_parts<'a, T>(start: *const T, len: usize) -> &'a [T] {
    &*intrinsics::slice_from_parts(start, len)
}
pub unsafe fn from_raw_parts_mut<'a, T>(start: *mut T, len: usize) -> &'a mut [T] {
    &mut *intrinsics::slice_from_parts::<T>(start, len)
}
pub fn from_ref<T>(value: &T) -> &[T] {
    from_raw_parts::<T>(value, 1)
}
pub fn from_mut<T>(value: &mut T) -> &mut [T] {
    from_raw_parts_mut::<T>(value, 1)
}

pub(crate) fn empty<'a, T>() -> &'a mut [T] {
    from_raw_parts_mut(ptr::dangling_mut::<T>(), 0)
}

/// Element `index`, unchecked.
fn element<T>(slice: &[T], index: usize) -> *mut T {
    intrinsics::offset(slice as *const [T] as *const T, index as isize)
}

/// Swaps two elements, which may be the same one.
fn exchange<T>(a: *mut T, b: *mut T) {
    crate::mem::swap(&mut *a, &mut *b)
}

/// `len` elements from `start`, unchecked.
fn subslice<T>(slice: &[T], start: usize, len: usize) -> *mut [T] {
    intrinsics::slice_from_parts::<T>(element(slice, start), len)
}

/// The elements from `start` on, unchecked.
fn tail<T>(slice: &[T], start: usize) -> *mut [T] {
    subslice(slice, start, slice.len().wrapping_sub(start))
}

impl<T> [T] {
    pub fn len(&self) -> usize {
        intrinsics::slice_len::<T>(self)
    }
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
    pub fn as_ptr(&self) -> *const T {
        self as *const [T] as *const T
    }
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self as *mut [T] as *mut T
    }
    pub fn as_ptr_range(&self) -> Range<*const T> {
        self.as_ptr()..self.as_ptr().add(self.len())
    }
    pub fn as_mut_ptr_range(&mut self) -> Range<*mut T> {
        self.as_mut_ptr()..self.as_mut_ptr().add(self.len())
    }

    pub fn element_offset(&self, element: &T) -> Option<usize> {
        assert!(size_of::<T>() != 0, "elements are zero-sized");
        let bytes = (element as *const T)
            .addr()
            .wrapping_sub(self.as_ptr().addr());
        (bytes % size_of::<T>() == 0 && bytes < size_of_val(self)).then_some(bytes / size_of::<T>())
    }

    pub unsafe fn align_to<U>(&self) -> (&[T], &[U], &[T]) {
        let (front, middle, back) = (*tail(self, 0)).align_to_mut::<U>();
        (front, middle, back)
    }

    #[no_overflow_checks]
    pub unsafe fn align_to_mut<U>(&mut self) -> (&mut [T], &mut [U], &mut [T]) {
        let start = self.as_ptr().align_offset(align_of::<U>());
        if size_of::<T>() == 0 || size_of::<U>() == 0 || start > self.len() {
            return (self, empty(), empty());
        }
        // The middle must end between two `T`s, and also between two `U`s.
        let group = const {
            let (mut gcd, mut rest) = (size_of::<T>(), size_of::<U>());
            while rest != 0 {
                (gcd, rest) = (rest, gcd % rest);
            }
            size_of::<U>().checked_div(gcd).unwrap_or(0)
        };
        let count = (self.len() - start) / group * group;
        let middle = element(self, start) as *mut U;
        (
            &mut *subslice(self, 0, start),
            from_raw_parts_mut(middle, count * size_of::<T>() / size_of::<U>()),
            &mut *tail(self, start + count),
        )
    }

    host_only! { concat connect into_vec join new_uninit_slice new_zeroed_slice repeat sort_by_cached_key to_vec }
}

impl<T> AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] {
        self
    }
}
impl<T> AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}
impl<T> Default for &[T] {
    fn default() -> Self {
        empty::<T>()
    }
}
impl<T> Default for &mut [T] {
    fn default() -> Self {
        empty::<T>()
    }
}
