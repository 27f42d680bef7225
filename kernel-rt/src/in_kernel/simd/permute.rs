//! Moving elements within and between vectors.

use super::lanes::{self, generate};
use super::memory::check_indices;
use super::{Mask, Simd, SimdElement};

impl<T: SimdElement, const N: usize> Simd<T, N> {
    /// The vector whose element `i` is `self[source(i)]`. `source` must return a number less than `N`.
    fn swizzle<const M: usize>(self, source: impl Fn(usize) -> usize) -> Simd<T, M> {
        lanes::swizzle(self, generate(|at| source(at.index) as u32))
    }

    /// The element at each of `indices`. Panics if one is `N` or more.
    #[track_caller]
    pub fn permute<const M: usize>(self, indices: Simd<usize, M>) -> Simd<T, M> {
        check_indices(indices, N);
        lanes::swizzle(self, indices.cast::<u32>())
    }

    /// Its elements, last first.
    pub fn reverse(self) -> Self {
        self.swizzle(|index| N - 1 - index)
    }

    /// Moves each element `OFFSET` places toward the start, and those that pass it to the end.
    pub fn rotate_elements_left<const OFFSET: usize>(self) -> Self {
        self.swizzle(|index| (index + OFFSET % N) % N)
    }

    /// Moves each element `OFFSET` places toward the end, and those that pass it to the start.
    pub fn rotate_elements_right<const OFFSET: usize>(self) -> Self {
        self.swizzle(|index| (index + N - OFFSET % N) % N)
    }

    /// Moves each element `OFFSET` places toward the start, and fills the end with `padding`.
    pub fn shift_elements_left<const OFFSET: usize>(self, padding: T) -> Self {
        let is_kept = Mask::<N>::from_fn(|index| OFFSET < N - index);
        is_kept.select(self.rotate_elements_left::<OFFSET>(), Self::splat(padding))
    }

    /// Moves each element `OFFSET` places toward the end, and fills the start with `padding`.
    pub fn shift_elements_right<const OFFSET: usize>(self, padding: T) -> Self {
        let is_kept = Mask::<N>::from_fn(|index| index >= OFFSET);
        is_kept.select(self.rotate_elements_right::<OFFSET>(), Self::splat(padding))
    }

    /// Like `swizzle`, over the `2 * N` elements of `self` followed by `other`.
    fn swizzle_both(self, other: Self, source: impl Fn(usize) -> usize + Copy) -> Self {
        let within = move |index| source(index) % N;
        Mask::<N>::from_fn(|index| source(index) < N)
            .select(self.swizzle(within), other.swizzle(within))
    }

    /// Alternates the elements of both vectors, and returns the first `N` and the last `N`.
    pub fn interleave(self, other: Self) -> (Self, Self) {
        let source = |index: usize| index % 2 * N + index / 2;
        (
            self.swizzle_both(other, source),
            self.swizzle_both(other, move |index| source(index + N)),
        )
    }

    /// Concatenates the vectors, and returns the elements at even indices and those at odd indices.
    pub fn deinterleave(self, other: Self) -> (Self, Self) {
        (
            self.swizzle_both(other, |index| 2 * index),
            self.swizzle_both(other, |index| 2 * index + 1),
        )
    }

    /// Its first `M` elements, with `padding` for those that it lacks.
    pub fn resize<const M: usize>(self, padding: T) -> Simd<T, M> {
        let kept = self.swizzle::<M>(|index| index.min(N - 1));
        Mask::<M>::from_fn(|index| index < N).select(kept, Simd::splat(padding))
    }

    /// `LEN` of its elements, from `START`.
    pub fn extract<const START: usize, const LEN: usize>(self) -> Simd<T, LEN> {
        const {
            assert!(
                START + LEN <= N,
                "the elements to extract are not all in the vector"
            )
        };
        self.swizzle(|index| START + index)
    }
}
