//! Explicit SIMD: several numbers of one thread, and operations on them all.
//!
//! Everything here is written over the primitives in `lanes`. Most methods are one call of
//! `generate`, which computes each element of a result.

#[cfg_attr(kernel_compiler, on_demand)]
mod element;
#[cfg_attr(kernel_compiler, on_demand)]
mod mask;
#[cfg_attr(kernel_compiler, on_demand)]
mod math;
#[cfg_attr(kernel_compiler, on_demand)]
mod memory;
#[cfg_attr(kernel_compiler, on_demand)]
mod operators;
#[cfg_attr(kernel_compiler, on_demand)]
mod permute;
#[cfg_attr(kernel_compiler, on_demand)]
pub mod sequential;
#[cfg_attr(kernel_compiler, on_demand)]
mod vector;

use super::primitives::lanes;
use crate::bytemuck::{Pod, Zeroable};

/// `N` numbers of one thread, laid out as `[T; N]`. `N` is from 1 to 1,024.
///
/// A kernel that works with one is explicit-SIMD. A GPU runs each of its threads as a whole warp,
/// with the elements distributed over the lanes, and the CPU uses its vector registers. It also works in
/// ordinary host code.
///
/// Integer arithmetic wraps in every profile, and a shift takes its distance modulo the width.
/// Only division by zero panics.
#[cfg_attr(kernel_compiler, vector)]
#[derive(Debug)]
#[repr(transparent)]
pub struct Simd<T, const N: usize>(pub(crate) [T; N]);

/// `N` booleans, such as the result of comparing two [`Simd`]s.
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
