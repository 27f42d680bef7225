//! Indexing by positions and ranges.

use super::{element, subslice, tail};
use crate::array;
use crate::ops::{
    Bound, Index, IndexMut, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo,
    RangeToInclusive,
};

pub trait SliceIndex<T: ?Sized> {
    type Output: ?Sized;

    fn __fits(&self, slice: &T) -> bool;
    /// Panics because the index is out of bounds.
    fn __fail(&self, slice: &T) -> !;
    fn __place(&self, slice: &T) -> *mut Self::Output;
}

impl<T> SliceIndex<[T]> for usize {
    type Output = T;

    fn __fits(&self, slice: &[T]) -> bool {
        *self < slice.len()
    }
    fn __fail(&self, slice: &[T]) -> ! {
        panic!(
            "index out of bounds: the len is {} but the index is {}",
            slice.len(),
            *self
        )
    }
    fn __place(&self, slice: &[T]) -> *mut T {
        element(slice, *self)
    }
}

fn bad_range(start: usize, end: usize, len: usize) -> ! {
    assert!(
        start <= len,
        "range start index {} out of range for slice of length {}",
        start,
        len
    );
    assert!(
        start <= end,
        "slice index starts at {} but ends at {}",
        start,
        end
    );
    bad_end(end, len)
}

fn bad_end(end: usize, len: usize) -> ! {
    panic!(
        "range end index {} out of range for slice of length {}",
        end, len
    )
}

impl<T> SliceIndex<[T]> for Range<usize> {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        self.start <= self.end && self.end <= slice.len()
    }
    fn __fail(&self, slice: &[T]) -> ! {
        bad_range(self.start, self.end, slice.len())
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        subslice(slice, self.start, self.end.wrapping_sub(self.start))
    }
}

impl<T> SliceIndex<[T]> for RangeFrom<usize> {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        self.start <= slice.len()
    }
    fn __fail(&self, slice: &[T]) -> ! {
        panic!(
            "range start index {} out of range for slice of length {}",
            self.start,
            slice.len()
        )
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        tail(slice, self.start)
    }
}

impl<T> SliceIndex<[T]> for RangeTo<usize> {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        self.end <= slice.len()
    }
    fn __fail(&self, slice: &[T]) -> ! {
        bad_end(self.end, slice.len())
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        subslice(slice, 0, self.end)
    }
}

impl<T> SliceIndex<[T]> for RangeToInclusive<usize> {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        self.end < slice.len()
    }
    fn __fail(&self, slice: &[T]) -> ! {
        bad_end(self.end, slice.len())
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        subslice(slice, 0, self.end.wrapping_add(1))
    }
}

impl<T> SliceIndex<[T]> for RangeFull {
    type Output = [T];

    fn __fits(&self, _: &[T]) -> bool {
        true
    }
    fn __fail(&self, _: &[T]) -> ! {
        crate::intrinsics::unreachable()
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        tail(slice, 0)
    }
}

impl RangeInclusive<usize> {
    /// The same elements as a half-open range. `end` must not be `usize::MAX`.
    pub(crate) fn half_open(&self) -> Range<usize> {
        let end = self.end.wrapping_add(1);
        (if self.exhausted { end } else { self.start })..end
    }
}

impl<T> SliceIndex<[T]> for RangeInclusive<usize> {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        self.end < slice.len() && self.half_open().start <= self.half_open().end
    }
    fn __fail(&self, slice: &[T]) -> ! {
        bad_range(
            self.start,
            self.end.wrapping_add((self.end < slice.len()) as usize),
            slice.len(),
        )
    }
    fn __place(&self, slice: &[T]) -> *mut [T] {
        <Range<usize> as SliceIndex<[T]>>::__place(&self.half_open(), slice)
    }
}

/// The positions within `bounds`, or the pair that a panic should name.
fn try_resolve<R: RangeBounds<usize>>(
    bounds: &R,
    len: usize,
) -> Result<Range<usize>, (usize, usize)> {
    let end = match R::end_bound(bounds) {
        Bound::Included(&end) if end < len => end.wrapping_add(1),
        Bound::Excluded(&end) if end <= len => end,
        Bound::Included(&end) | Bound::Excluded(&end) => return Err((0, end)),
        Bound::Unbounded => len,
    };
    match R::start_bound(bounds) {
        Bound::Included(&start) if start <= end => Ok(start..end),
        Bound::Excluded(&start) if start < end => Ok(start.wrapping_add(1)..end),
        Bound::Included(&start) | Bound::Excluded(&start) => Err((start, end)),
        Bound::Unbounded => Ok(0..end),
    }
}

pub(super) fn resolve<R: RangeBounds<usize>>(bounds: &R, len: usize) -> Range<usize> {
    match try_resolve(bounds, len) {
        Ok(range) => range,
        Err((start, end)) => bad_range(start, end, len),
    }
}

impl<T> SliceIndex<[T]> for (Bound<usize>, Bound<usize>) {
    type Output = [T];

    fn __fits(&self, slice: &[T]) -> bool {
        try_resolve(self, slice.len()).is_ok()
    }

    fn __fail(&self, slice: &[T]) -> ! {
        let (start, end) = try_resolve(self, slice.len()).unwrap_err_unchecked();
        bad_range(start, end, slice.len())
    }

    fn __place(&self, slice: &[T]) -> *mut [T] {
        <Range<usize> as SliceIndex<[T]>>::__place(
            &try_resolve(self, slice.len()).unwrap_unchecked(),
            slice,
        )
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for [T] {
    type Output = I::Output;

    fn index(&self, index: I) -> &I::Output {
        if I::__fits(&index, self) {
            &*I::__place(&index, self)
        } else {
            I::__fail(&index, self)
        }
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        if I::__fits(&index, self) {
            &mut *I::__place(&index, self)
        } else {
            I::__fail(&index, self)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GetDisjointMutError {
    IndexOutOfBounds,
    OverlappingIndices,
}

/// An index that `get_disjoint_mut` takes.
pub trait DisjointIndex {
    /// The positions covered, if the index is well formed.
    fn __covers(&self) -> Option<Range<usize>>;
}

impl DisjointIndex for usize {
    fn __covers(&self) -> Option<Range<usize>> {
        Some(*self..self.checked_add(1)?)
    }
}
impl DisjointIndex for Range<usize> {
    fn __covers(&self) -> Option<Range<usize>> {
        (self.start <= self.end).then_some(self.start..self.end)
    }
}
impl DisjointIndex for RangeInclusive<usize> {
    fn __covers(&self) -> Option<Range<usize>> {
        (self.start <= self.end).then_some(self.start..self.end.checked_add(1)?)
    }
}

impl<T> [T] {
    pub fn get<I: SliceIndex<[T]>>(&self, index: I) -> Option<&I::Output> {
        if I::__fits(&index, self) {
            Some(&*I::__place(&index, self))
        } else {
            None
        }
    }
    pub fn get_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Option<&mut I::Output> {
        if I::__fits(&index, self) {
            Some(&mut *I::__place(&index, self))
        } else {
            None
        }
    }
    pub unsafe fn get_unchecked<I: SliceIndex<[T]>>(&self, index: I) -> &I::Output {
        &*I::__place(&index, self)
    }
    pub unsafe fn get_unchecked_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> &mut I::Output {
        &mut *I::__place(&index, self)
    }

    pub fn get_disjoint_mut<I: DisjointIndex + SliceIndex<[T]>, const N: usize>(
        &mut self,
        indices: [I; N],
    ) -> Result<[&mut I::Output; N], GetDisjointMutError> {
        for i in 0..N {
            let this = match I::__covers(&indices[i]) {
                Some(range) if range.end <= self.len() => range,
                _ => return Err(GetDisjointMutError::IndexOutOfBounds),
            };
            for earlier in 0..i {
                let that = I::__covers(&indices[earlier]).unwrap_unchecked();
                if this.start < that.end && that.start < this.end {
                    return Err(GetDisjointMutError::OverlappingIndices);
                }
            }
        }
        Ok(self.get_disjoint_unchecked_mut(indices))
    }

    pub unsafe fn get_disjoint_unchecked_mut<I: DisjointIndex + SliceIndex<[T]>, const N: usize>(
        &mut self,
        indices: [I; N],
    ) -> [&mut I::Output; N] {
        array::from_fn(|i: usize| &mut *I::__place(&indices[i], self))
    }
}
