//! The few operations that all others are written over. The device library's twin of this file
//! spreads each over a warp.

use super::Simd;
use super::in_order::{self, check_len};
use crate::in_kernel::primitives::racy_write;

/// The place of the element that is being computed.
#[derive(Clone, Copy)]
pub struct At {
    pub index: usize,
}

impl At {
    /// The element at this place in a vector of the same length.
    pub fn of<T: Copy, const N: usize>(self, vector: &Simd<T, N>) -> T {
        vector.0[self.index]
    }
}

/// Stands in a loop whose `COUNT` turns a device should run as one vector.
pub fn lanewise<const COUNT: usize>() {}

/// Computes each element, as if in order.
pub fn generate<T: Copy, const N: usize>(mut element: impl FnMut(At) -> T) -> Simd<T, N> {
    from_array(core::array::from_fn(|index| element(At { index })))
}

pub const fn splat<T: Copy, const N: usize>(value: T) -> Simd<T, N> {
    from_array([value; N])
}

pub const fn from_array<T: Copy, const N: usize>(array: [T; N]) -> Simd<T, N> {
    check_len::<N>();
    Simd(array)
}

pub const fn to_array<T: Copy, const N: usize>(vector: Simd<T, N>) -> [T; N] {
    vector.0
}

/// `index` is below `N`.
pub fn element<T, const N: usize>(vector: &Simd<T, N>, index: usize) -> &T {
    &vector.0[index]
}

/// `index` is below `N`.
pub fn element_mut<T, const N: usize>(vector: &mut Simd<T, N>, index: usize) -> &mut T {
    &mut vector.0[index]
}

/// The elements at `indices`, which are below `N`.
pub fn pick<T: Copy, const N: usize, const M: usize>(
    vector: Simd<T, N>,
    indices: Simd<u32, M>,
) -> Simd<T, M> {
    generate(|at| vector.0[at.of(&indices) as usize])
}

pub fn fold_halves<T: Copy, const N: usize>(vector: Simd<T, N>, combine: impl Fn(T, T) -> T) -> T {
    in_order::fold_halves(vector, combine)
}

pub fn any<const N: usize>(mask: Simd<bool, N>) -> bool {
    in_order::any(&mask)
}

/// A bit for each of the 32 elements from `32 * row`, where there is at least one.
pub fn bits<const N: usize>(mask: &Simd<bool, N>, row: usize) -> u32 {
    in_order::bits(mask, row)
}

/// Writes each active element, at its own index from `start`.
///
/// # Safety
///
/// The place of each active element must be writable.
pub unsafe fn store<T: Copy, const N: usize>(
    vector: Simd<T, N>,
    start: *mut T,
    active: Simd<bool, N>,
) {
    // SAFETY: the caller's promise.
    unsafe { scatter(vector, start, generate(|at| at.index), active) }
}

/// Writes each active element in order, at the index from `start` that `indices` has for it.
///
/// # Safety
///
/// The place of each active element must be writable.
pub unsafe fn scatter<T: Copy, const N: usize>(
    vector: Simd<T, N>,
    start: *mut T,
    indices: Simd<usize, N>,
    active: Simd<bool, N>,
) {
    for index in (0..N).filter(|&index| active.0[index]) {
        // SAFETY: the caller's promise.
        unsafe { racy_write(start.add(indices.0[index]), vector.0[index]) }
    }
}
