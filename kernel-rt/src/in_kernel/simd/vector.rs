//! Making a vector, and reaching its elements.

use core::ops::{Index, IndexMut};

use super::lanes::{self, generate};
use super::{Simd, SimdElement};

impl<T: SimdElement, const N: usize> Simd<T, N> {
    /// How many elements it has.
    pub const LEN: usize = N;

    /// How many elements it has.
    #[expect(clippy::len_without_is_empty, reason = "it is never empty")]
    pub const fn len(&self) -> usize {
        N
    }

    /// Every element is `value`.
    pub const fn splat(value: T) -> Self {
        lanes::splat(value)
    }

    /// The elements of an array.
    pub const fn from_array(array: [T; N]) -> Self {
        lanes::from_array(array)
    }

    /// Each element is what `element` returns for its index. See [`Simd::map`] for the closure.
    pub fn from_fn(mut element: impl FnMut(usize) -> T) -> Self {
        generate(|at| element(at.index))
    }

    /// Each element is its index, converted as by `as`.
    pub fn iota() -> Self {
        generate(|at| T::__from_u64(at.index as u64))
    }

    /// Its elements as an array.
    pub const fn to_array(self) -> [T; N] {
        lanes::to_array(self)
    }

    /// Borrows its elements. A GPU then keeps the vector in memory, which is slow.
    pub const fn as_array(&self) -> &[T; N] {
        &self.0
    }

    /// Borrows its elements to change them. A GPU then keeps the vector in memory, which is slow.
    pub const fn as_mut_array(&mut self) -> &mut [T; N] {
        &mut self.0
    }

    /// Applies `change` to each element, as if in order.
    ///
    /// A GPU's lanes run the closure side by side. If it has an effect other than a panic, uses
    /// `Simd` itself or is recursive, they take the elements one at a time.
    pub fn map<U: SimdElement>(self, mut change: impl FnMut(T) -> U) -> Simd<U, N> {
        generate(|at| change(at.of(&self)))
    }

    /// Like [`Simd::map`], for each pair of elements.
    pub fn zip_map<U: SimdElement, V: SimdElement>(
        self,
        other: Simd<U, N>,
        mut combine: impl FnMut(T, U) -> V,
    ) -> Simd<V, N> {
        generate(|at| combine(at.of(&self), at.of(&other)))
    }

    /// Converts each element as `as` does. `f16` and `bf16` go by way of `f32`.
    pub fn cast<U: SimdElement>(self) -> Simd<U, N> {
        generate(|at| T::__cast::<U>(at.of(&self)))
    }
}

#[track_caller]
pub fn check_index(index: usize, len: usize) {
    assert!(
        index < len,
        "index out of bounds: the len is {len} but the index is {index}"
    );
}

impl<T: SimdElement, const N: usize> Index<usize> for Simd<T, N> {
    type Output = T;
    fn index(&self, index: usize) -> &T {
        check_index(index, N);
        lanes::element(self, index)
    }
}

impl<T: SimdElement, const N: usize> IndexMut<usize> for Simd<T, N> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        check_index(index, N);
        lanes::element_mut(self, index)
    }
}

// A derive would clone element by element.
impl<T: Copy, const N: usize> Clone for Simd<T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy, const N: usize> Copy for Simd<T, N> {}

impl<T: SimdElement, const N: usize> Default for Simd<T, N> {
    fn default() -> Self {
        Self::splat(T::__from_u64(0))
    }
}

impl<T: SimdElement, const N: usize> PartialEq for Simd<T, N> {
    fn eq(&self, other: &Self) -> bool {
        !self.simd_ne(*other).any()
    }
}

impl<T: SimdElement + Eq, const N: usize> Eq for Simd<T, N> {}

impl<T: SimdElement, const N: usize> From<[T; N]> for Simd<T, N> {
    fn from(array: [T; N]) -> Self {
        Self::from_array(array)
    }
}

impl<T: SimdElement, const N: usize> From<Simd<T, N>> for [T; N] {
    fn from(vector: Simd<T, N>) -> Self {
        vector.to_array()
    }
}
