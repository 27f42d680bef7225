//! The ends and halves of a slice, and views of it as arrays.

use super::{element, subslice, tail};
use crate::intrinsics::slice_from_parts;
use crate::ops::{RangeFrom, RangeTo, RangeToInclusive};

/// A range that reaches one end of a slice.
pub trait OneSidedRange<T> {
    const __IS_FRONT: bool = true;

    fn __split_point(range: Self) -> Option<usize>;
}

impl OneSidedRange<usize> for RangeTo<usize> {
    fn __split_point(range: Self) -> Option<usize> {
        Some(range.end)
    }
}

impl OneSidedRange<usize> for RangeToInclusive<usize> {
    fn __split_point(range: Self) -> Option<usize> {
        range.end.checked_add(1)
    }
}

impl OneSidedRange<usize> for RangeFrom<usize> {
    const __IS_FRONT: bool = false;

    fn __split_point(range: Self) -> Option<usize> {
        Some(range.start)
    }
}

/// Declares each method for shared or for unique borrows.
macro_rules! parts {
    (
        [$($mut:tt)?] $first:ident $last:ident $split_first:ident $split_last:ident $split_off_first:ident
        $split_off_last:ident $split_at:ident $split_off:ident $split_at_checked:ident $split_at_unchecked:ident $as_array:ident
        $first_chunk:ident $last_chunk:ident $split_first_chunk:ident $split_last_chunk:ident $as_chunks:ident
        $as_rchunks:ident $as_chunks_unchecked:ident $as_flattened:ident
    ) => {
        impl<T> [T] {
            pub fn $first(&$($mut)? self) -> Option<&$($mut)? T> {
                if self.is_empty() { None } else { Some(&$($mut)? *element(self, 0)) }
            }
            pub fn $last(&$($mut)? self) -> Option<&$($mut)? T> {
                if self.is_empty() { None } else { Some(&$($mut)? *element(self, self.len().wrapping_sub(1))) }
            }
            pub fn $split_first(&$($mut)? self) -> Option<(&$($mut)? T, &$($mut)? [T])> {
                Some((self.$first()?, &$($mut)? *tail(self, 1)))
            }
            pub fn $split_last(&$($mut)? self) -> Option<(&$($mut)? T, &$($mut)? [T])> {
                Some((self.$last()?, &$($mut)? *subslice(self, 0, self.len().wrapping_sub(1))))
            }
            pub fn $split_off_first<'a>(self: &mut &'a $($mut)? Self) -> Option<&'a $($mut)? T> {
                let (first, rest) = self.$split_first()?;
                *self = rest;
                Some(first)
            }
            pub fn $split_off_last<'a>(self: &mut &'a $($mut)? Self) -> Option<&'a $($mut)? T> {
                let (last, rest) = self.$split_last()?;
                *self = rest;
                Some(last)
            }
            pub fn $split_off<'a, R: OneSidedRange<usize>>(self: &mut &'a $($mut)? Self, range: R) -> Option<&'a $($mut)? Self> {
                let (front, back) = self.$split_at_checked(R::__split_point(range)?)?;
                let (taken, kept) = if R::__IS_FRONT { (front, back) } else { (back, front) };
                *self = kept;
                Some(taken)
            }
            pub fn $split_at(&$($mut)? self, mid: usize) -> (&$($mut)? [T], &$($mut)? [T]) {
                assert!(mid <= self.len(), "mid > len");
                self.$split_at_unchecked(mid)
            }
            pub fn $split_at_checked(&$($mut)? self, mid: usize) -> Option<(&$($mut)? [T], &$($mut)? [T])> {
                if mid <= self.len() { Some(self.$split_at_unchecked(mid)) } else { None }
            }
            pub unsafe fn $split_at_unchecked(&$($mut)? self, mid: usize) -> (&$($mut)? [T], &$($mut)? [T]) {
                (&$($mut)? *subslice(self, 0, mid), &$($mut)? *tail(self, mid))
            }
            pub fn $as_array<const N: usize>(&$($mut)? self) -> Option<&$($mut)? [T; N]> {
                if self.len() == N { Some(&$($mut)? *array::<T, N>(self, 0)) } else { None }
            }
            pub fn $first_chunk<const N: usize>(&$($mut)? self) -> Option<&$($mut)? [T; N]> {
                if self.len() >= N { Some(&$($mut)? *array::<T, N>(self, 0)) } else { None }
            }
            pub fn $last_chunk<const N: usize>(&$($mut)? self) -> Option<&$($mut)? [T; N]> {
                Some(&$($mut)? *array::<T, N>(self, self.len().checked_sub(N)?))
            }
            pub fn $split_first_chunk<const N: usize>(&$($mut)? self) -> Option<(&$($mut)? [T; N], &$($mut)? [T])> {
                Some((self.$first_chunk::<N>()?, &$($mut)? *tail(self, N)))
            }
            pub fn $split_last_chunk<const N: usize>(&$($mut)? self) -> Option<(&$($mut)? [T], &$($mut)? [T; N])> {
                let start = self.len().checked_sub(N)?;
                Some((&$($mut)? *subslice(self, 0, start), &$($mut)? *array::<T, N>(self, start)))
            }
            pub fn $as_chunks<const N: usize>(&$($mut)? self) -> (&$($mut)? [[T; N]], &$($mut)? [T]) {
                assert!(N != 0, "chunk size must be non-zero");
                let (whole, rest) = self.$split_at_unchecked(self.len().wrapping_sub(self.len() % N));
                (whole.$as_chunks_unchecked::<N>(), rest)
            }
            pub fn $as_rchunks<const N: usize>(&$($mut)? self) -> (&$($mut)? [T], &$($mut)? [[T; N]]) {
                assert!(N != 0, "chunk size must be non-zero");
                let (rest, whole) = self.$split_at_unchecked(self.len() % N);
                (rest, whole.$as_chunks_unchecked::<N>())
            }
            pub unsafe fn $as_chunks_unchecked<const N: usize>(&$($mut)? self) -> &$($mut)? [[T; N]] {
                &$($mut)? *slice_from_parts::<[T; N]>(array::<T, N>(self, 0), self.len() / N)
            }
        }

        impl<T, const N: usize> [[T; N]] {
            pub fn $as_flattened(&$($mut)? self) -> &$($mut)? [T] {
                assert!(size_of::<T>() != 0 || self.len().checked_mul(N).is_some(), "slice len overflow");
                &$($mut)? *slice_from_parts(self.as_ptr() as *const T, self.len().wrapping_mul(N))
            }
        }
    };
}

#[wanted_by(slice)]
parts! {
    [] first last split_first split_last split_off_first
    split_off_last split_at split_off split_at_checked split_at_unchecked as_array
    first_chunk last_chunk split_first_chunk split_last_chunk as_chunks
    as_rchunks as_chunks_unchecked as_flattened
}

#[wanted_by(slice)]
parts! {
    [mut] first_mut last_mut split_first_mut split_last_mut split_off_first_mut
    split_off_last_mut split_at_mut split_off_mut split_at_mut_checked split_at_mut_unchecked as_mut_array
    first_chunk_mut last_chunk_mut split_first_chunk_mut split_last_chunk_mut as_chunks_mut
    as_rchunks_mut as_chunks_unchecked_mut as_flattened_mut
}

/// `N` elements from `start`, unchecked.
pub(super) fn array<T, const N: usize>(slice: &[T], start: usize) -> *mut [T; N] {
    element(slice, start) as *mut [T; N]
}
