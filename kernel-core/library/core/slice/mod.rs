//! Slices.
//!
//! The library is not borrow-checked, so a shared method and its `_mut` twin share one helper that gives raw pointers.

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
pub use self::index::{GetDisjointMutError, SliceIndex};
pub use self::split::{
    ChunkBy, ChunkByMut, RSplit, RSplitMut, RSplitN, RSplitNMut, Split, SplitInclusive,
    SplitInclusiveMut, SplitMut, SplitN, SplitNMut,
};
use crate::ops::Range;
use crate::{intrinsics, ptr};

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

/// Swaps two elements, which may be one.
fn exchange<T>(a: *mut T, b: *mut T) {
    crate::mem::swap(&mut *a, &mut *b)
}

/// `len` elements from `start`, unchecked.
fn run<T>(slice: &[T], start: usize, len: usize) -> *mut [T] {
    intrinsics::slice_from_parts::<T>(element(slice, start), len)
}

/// The elements from `start` on, unchecked.
fn tail<T>(slice: &[T], start: usize) -> *mut [T] {
    run(slice, start, slice.len().wrapping_sub(start))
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

    host_only! {
        align_to align_to_mut concat connect element_offset into_vec join new_uninit_slice new_zeroed_slice repeat
        select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key sort_by_cached_key to_vec
    }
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
