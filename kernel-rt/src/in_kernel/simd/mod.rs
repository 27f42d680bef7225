//! Explicit SIMD: several numbers of one thread, and operations on them all.
//!
//! The device library links to every file here but this one and `lanes`, of which it has twins. So
//! those files name only what both versions of the crate have.

mod element;
mod in_order;
mod lanes;
mod mask;
mod maths;
mod memory;
mod operators;
mod permute;
mod vector;

use bytemuck::{Pod, Zeroable};

use crate::in_kernel::type_info::TypeInfo;

/// `N` numbers of one thread, laid out as `[T; N]`. `N` is from 1 to 1,024.
///
/// A kernel that works with one is explicit-SIMD. A GPU runs each of its threads as a whole warp,
/// with the elements spread over the lanes, and the CPU uses its vector registers. It also works in
/// ordinary host code.
///
/// Integer arithmetic wraps in every profile, and a shift takes its distance modulo the width.
/// Only division by zero panics.
#[derive(Debug)]
#[repr(transparent)]
pub struct Simd<T, const N: usize>([T; N]);

/// `N` booleans, such as a comparison of two [`Simd`]s gives.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Mask<const N: usize>(Simd<bool, N>);

/// A number that a [`Simd`] can hold: any primitive integer or float, `f16` or `bf16`.
pub trait SimdElement: Pod + PartialOrd + element::Element {}

/// An integer, for which a [`Simd`] also has bit operations.
pub trait SimdInteger: SimdElement + element::Integer {}

/// A float, for which a [`Simd`] also has maths functions. `f16` and `bf16` compute in `f32`.
pub trait SimdFloat: SimdElement + element::Float {}

/// An element of a slice that a [`Simd`] of `T` can load from: `T` or `Slot<T>`.
pub trait SimdSource<T>: memory::Source<T> {}

// SAFETY: it is an array of `T`.
unsafe impl<T: SimdElement, const N: usize> Zeroable for Simd<T, N> {}
// SAFETY: it is an array of `T`.
unsafe impl<T: SimdElement, const N: usize> Pod for Simd<T, N> {}

// SAFETY: it holds only numbers.
unsafe impl<T: SimdElement, const N: usize> TypeInfo for Simd<T, N> {
    const __IS_BITS: bool = true;
}

// SAFETY: it holds only booleans.
unsafe impl<const N: usize> TypeInfo for Mask<N> {
    const __IS_BITS: bool = true;
}
