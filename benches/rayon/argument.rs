//! Arguments, as the benchmark passes them.

use std::slice;

/// A value, or a buffer's elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bytes {
    start: *mut u8,
    len: usize,
}

pub trait Argument {
    /// # Safety
    ///
    /// `bytes` holds such an argument, and nothing else uses it while the result lives.
    unsafe fn from_bytes(bytes: Bytes) -> Self;
}

macro_rules! values {
    ($($ty:ty),*) => {$(
        impl Argument for $ty {
            unsafe fn from_bytes(bytes: Bytes) -> Self {
                // SAFETY: the caller guarantees that `bytes` holds such an argument.
                unsafe { bytes.start.cast::<$ty>().read_unaligned() }
            }
        }
    )*};
}

values!(f32, f64, u32, [f32; 2], [[f32; 4]; 4], [[f32; 5]; 5]);

/// The CUDA baselines take sizes as `int`.
impl Argument for usize {
    unsafe fn from_bytes(bytes: Bytes) -> usize {
        // SAFETY: the caller guarantees that `bytes` holds such an argument.
        unsafe { u32::from_bytes(bytes) as usize }
    }
}

impl<T> Argument for &mut [T] {
    unsafe fn from_bytes(bytes: Bytes) -> Self {
        // SAFETY: the caller guarantees that `bytes` holds such an argument.
        unsafe { slice::from_raw_parts_mut(bytes.start.cast(), bytes.len / size_of::<T>()) }
    }
}

impl<T> Argument for &[T] {
    unsafe fn from_bytes(bytes: Bytes) -> Self {
        // SAFETY: the caller guarantees that `bytes` holds such an argument.
        unsafe { <&mut [T]>::from_bytes(bytes) }
    }
}
