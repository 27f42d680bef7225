//! The operations on a whole `Simd` that all others are written over.
//!
//! On a target with hardware warps, element `i` lives in lane `i % LANES`. The elements that have the
//! same `i / LANES` are a *row*, and take one register in each lane. On the host a vector is an array.

use super::{context, racy_write};
use crate::in_kernel::simd::Simd;
use crate::in_kernel::simd::sequential::{self, check_len};
pub use crate::in_kernel::simd::sequential::{bits, tree_reduce};

/// The position of the element that `generate` is computing.
#[derive(Clone, Copy)]
pub struct Position {
    pub index: usize,
}

impl Position {
    /// The element at this position in a vector of the same length.
    pub fn of<T: Copy, const N: usize>(self, vector: &Simd<T, N>) -> T {
        vector.0[self.index]
    }
}

/// Marks the enclosing loop as one whose `COUNT` iterations a device should run as one vector operation.
pub fn lanewise<const COUNT: usize>() {}

/// Computes each element of a vector, as if in order.
pub fn generate<T: Copy, const N: usize>(mut element: impl FnMut(Position) -> T) -> Simd<T, N> {
    from_array(core::array::from_fn(|index| element(Position { index })))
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

/// `index` must be less than `N`.
pub fn element<T, const N: usize>(vector: &Simd<T, N>, index: usize) -> &T {
    &vector.0[index]
}

/// `index` must be less than `N`.
pub fn element_mut<T, const N: usize>(vector: &mut Simd<T, N>, index: usize) -> &mut T {
    &mut vector.0[index]
}

/// The elements at `indices`, which must be less than `N`.
pub fn swizzle<T: Copy, const N: usize, const M: usize>(
    vector: Simd<T, N>,
    indices: Simd<u32, M>,
) -> Simd<T, M> {
    generate(|at| vector.0[at.of(&indices) as usize])
}

pub fn any<const N: usize>(mask: Simd<bool, N>) -> bool {
    sequential::any(&mask)
}

/// Writes each active element, at its own index from `start`.
///
/// # Safety
///
/// The address of each active element must be writable.
pub unsafe fn store<T: Copy, const N: usize>(
    vector: Simd<T, N>,
    start: *mut T,
    active: Simd<bool, N>,
) {
    // SAFETY: the caller makes the addresses writable. Outside a launch no other thread can reach
    // them, so plain stores are enough, and those can be vectorised.
    unsafe {
        match context::is_running() {
            true => scatter(vector, start, generate(|at| at.index), active),
            false => sequential::store(&vector, start, &active),
        }
    }
}

/// Writes each active element in order, at the index from `start` that `indices` has for it.
///
/// # Safety
///
/// The address of each active element must be writable.
pub unsafe fn scatter<T: Copy, const N: usize>(
    vector: Simd<T, N>,
    start: *mut T,
    indices: Simd<usize, N>,
    active: Simd<bool, N>,
) {
    for index in (0..N).filter(|&index| active.0[index]) {
        // SAFETY: the element is active, so its address is writable.
        unsafe { racy_write(start.add(indices.0[index]), vector.0[index]) }
    }
}
