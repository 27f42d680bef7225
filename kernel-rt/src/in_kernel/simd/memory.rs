//! Loads, stores, gathers and scatters.
//!
//! The plain forms panic, before any access, unless every element is inside the slice. Those whose
//! names end in `_or` or `_select` skip the elements outside it.

use super::lanes::{self, generate};
use super::vector::check_index;
use super::{Mask, Simd, SimdElement, SimdSource};
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp::LANES;

/// Seals `SimdSource`.
pub trait Source<T> {
    fn __read(source: &Self) -> T;
}

impl<T: SimdElement> Source<T> for T {
    fn __read(source: &T) -> T {
        *source
    }
}

impl<T: SimdElement> Source<T> for Slot<T> {
    fn __read(source: &Slot<T>) -> T {
        source.get()
    }
}

impl<T: SimdElement> SimdSource<T> for T {}
impl<T: SimdElement> SimdSource<T> for Slot<T> {}

#[track_caller]
fn check_range(offset: usize, count: usize, len: usize) {
    assert!(
        count <= len && offset <= len.wrapping_sub(count),
        "a vector of {count} elements at offset {offset} does not fit a slice of length {len}"
    );
}

/// Panics with the first index that is out of bounds, if there is one.
#[track_caller]
pub fn check_indices<const N: usize>(indices: Simd<usize, N>, len: usize) {
    if let Some(first) = indices.simd_ge(Simd::splat(len)).first_set() {
        check_index(*lanes::element(&indices, first), len);
    }
}

/// Which elements of a vector at `offset` are inside a slice of this length.
fn inside<const N: usize>(offset: usize, len: usize) -> Mask<N> {
    let room = len.saturating_sub(offset).min(N) as u32;
    Mask(generate(|at| (at.index as u32) < room))
}

/// The slots or the mutable slice that a store writes to. It must not outlive their borrow.
#[derive(Clone, Copy)]
struct Destination<T> {
    start: *mut T,
    len: usize,
}

impl<T: SimdElement> Destination<T> {
    fn shared(slots: &[Slot<T>]) -> Self {
        Destination {
            start: slots.as_ptr() as *mut T,
            len: slots.len(),
        }
    }

    fn own(slice: &mut [T]) -> Self {
        Destination {
            len: slice.len(),
            start: slice.as_mut_ptr(),
        }
    }

    #[track_caller]
    fn store<const N: usize>(self, vector: Simd<T, N>, offset: usize) {
        check_range(offset, N, self.len);
        // SAFETY: every element is in bounds.
        unsafe { lanes::store(vector, self.start.add(offset), lanes::splat(true)) }
    }

    fn store_select<const N: usize>(self, vector: Simd<T, N>, offset: usize, enable: Mask<N>) {
        let active = enable & inside::<N>(offset, self.len);
        // SAFETY: the active elements are in bounds.
        unsafe { lanes::store(vector, self.start.wrapping_add(offset), active.0) }
    }

    #[track_caller]
    fn scatter<const N: usize>(self, vector: Simd<T, N>, indices: Simd<usize, N>) {
        check_indices(indices, self.len);
        // SAFETY: every index is in bounds.
        unsafe { lanes::scatter(vector, self.start, indices, lanes::splat(true)) }
    }

    fn scatter_select<const N: usize>(
        self,
        vector: Simd<T, N>,
        enable: Mask<N>,
        indices: Simd<usize, N>,
    ) {
        let active = enable & indices.simd_lt(Simd::splat(self.len));
        // SAFETY: the active indices are in bounds.
        unsafe { lanes::scatter(vector, self.start, indices, active.0) }
    }
}

impl<T: SimdElement, const N: usize> Simd<T, N> {
    /// The `N` elements from `offset`, of a slice of `T` or of `Slot<T>`. Panics if it lacks any.
    #[track_caller]
    pub fn load<S: SimdSource<T>>(source: &[S], offset: usize) -> Self {
        check_range(offset, N, source.len());
        // SAFETY: every element is in bounds.
        generate(|at| S::__read(unsafe { &*source.as_ptr().add(offset).add(at.index) }))
    }

    /// The first `N` elements of a slice. Panics if it is shorter.
    #[track_caller]
    pub fn from_slice(source: &[T]) -> Self {
        Self::load::<T>(source, 0)
    }

    /// Like [`Simd::load`], with `or`'s elements for those past the slice's end.
    pub fn load_or<S: SimdSource<T>>(source: &[S], offset: usize, or: Self) -> Self {
        Self::load_select::<S>(source, offset, Mask::splat(true), or)
    }

    /// Like [`Simd::load`], with zeros for the elements past the slice's end.
    pub fn load_or_default<S: SimdSource<T>>(source: &[S], offset: usize) -> Self {
        Self::load_or::<S>(source, offset, Self::default())
    }

    /// Like [`Simd::load_or`], with `or`'s elements also where `enable` is false.
    pub fn load_select<S: SimdSource<T>>(
        source: &[S],
        offset: usize,
        enable: Mask<N>,
        or: Self,
    ) -> Self {
        let active = enable & inside::<N>(offset, source.len());
        let start = source.as_ptr().wrapping_add(offset);
        generate(|at| match at.of(&active.0) {
            // SAFETY: the active elements are in bounds.
            true => S::__read(unsafe { &*start.add(at.index) }),
            false => at.of(&or),
        })
    }

    /// The element at each of `indices`. Panics if one is out of bounds.
    #[track_caller]
    pub fn gather<S: SimdSource<T>>(source: &[S], indices: Simd<usize, N>) -> Self {
        check_indices(indices, source.len());
        // In a partial row, the spare lanes repeat the last element's work. If `indices` came from a racy
        // read, such a lane may hold an index that was not checked, so it is clamped.
        let last = source.len().wrapping_sub(1);
        generate(|at| {
            let index = at.of(&indices);
            let index = if N.is_multiple_of(LANES) {
                index
            } else {
                index.min(last)
            };
            // SAFETY: every index is in bounds.
            S::__read(unsafe { &*source.as_ptr().add(index) })
        })
    }

    /// Like [`Simd::gather`], with `or`'s element for an index that is out of bounds.
    pub fn gather_or<S: SimdSource<T>>(source: &[S], indices: Simd<usize, N>, or: Self) -> Self {
        Self::gather_select::<S>(source, Mask::splat(true), indices, or)
    }

    /// Like [`Simd::gather`], with zero for an index that is out of bounds.
    pub fn gather_or_default<S: SimdSource<T>>(source: &[S], indices: Simd<usize, N>) -> Self {
        Self::gather_or::<S>(source, indices, Self::default())
    }

    /// Like [`Simd::gather_or`], with `or`'s elements also where `enable` is false.
    pub fn gather_select<S: SimdSource<T>>(
        source: &[S],
        enable: Mask<N>,
        indices: Simd<usize, N>,
        or: Self,
    ) -> Self {
        generate(|at| match source.get(at.of(&indices)) {
            Some(element) if at.of(&enable.0) => S::__read(element),
            _ => at.of(&or),
        })
    }

    /// Writes the `N` elements from `offset`. Panics, and writes none, if the slice lacks any.
    #[track_caller]
    pub fn store(self, target: &[Slot<T>], offset: usize) {
        Destination::shared(target).store(self, offset)
    }

    /// Like [`Simd::store`], but skips the elements past the slice's end, and where `enable` is false.
    pub fn store_select(self, target: &[Slot<T>], offset: usize, enable: Mask<N>) {
        Destination::shared(target).store_select(self, offset, enable)
    }

    /// Writes each element at its entry in `indices`, in order, so the last write to an index wins.
    /// Panics, and writes none, if one is out of bounds.
    #[track_caller]
    pub fn scatter(self, target: &[Slot<T>], indices: Simd<usize, N>) {
        Destination::shared(target).scatter(self, indices)
    }

    /// Like [`Simd::scatter`], but skips the indices out of bounds, and where `enable` is false.
    pub fn scatter_select(self, target: &[Slot<T>], enable: Mask<N>, indices: Simd<usize, N>) {
        Destination::shared(target).scatter_select(self, enable, indices)
    }

    /// Writes the first `N` elements of a slice. Panics if it is shorter.
    #[track_caller]
    pub fn copy_to_slice(self, target: &mut [T]) {
        self.store_mut(target, 0)
    }

    /// [`Simd::store`] to a thread's own elements.
    #[track_caller]
    pub fn store_mut(self, target: &mut [T], offset: usize) {
        Destination::own(target).store(self, offset)
    }

    /// [`Simd::store_select`] to a thread's own elements.
    pub fn store_select_mut(self, target: &mut [T], offset: usize, enable: Mask<N>) {
        Destination::own(target).store_select(self, offset, enable)
    }

    /// [`Simd::scatter`] to a thread's own elements.
    #[track_caller]
    pub fn scatter_mut(self, target: &mut [T], indices: Simd<usize, N>) {
        Destination::own(target).scatter(self, indices)
    }

    /// [`Simd::scatter_select`] to a thread's own elements.
    pub fn scatter_select_mut(self, target: &mut [T], enable: Mask<N>, indices: Simd<usize, N>) {
        Destination::own(target).scatter_select(self, enable, indices)
    }
}
