//! The element types of matrices, and of the slices that they are loaded from.

use crate::bytemuck::Pod;
use crate::half::{bf16, f16};
use crate::in_kernel::slot::Slot;

/// `f16` or `bf16`, which tensor cores multiply.
pub trait Half: Element + sealed::Half {}

/// `f32`, `f16` or `bf16`, which sums can be read from and rounded to.
pub trait Element: Pod + sealed::Element {}

/// The element type of a slice that a matrix can be loaded from: an [`Element`], or a [`Slot`] of one.
pub trait Readable<T>: sealed::Readable<T> {}

impl Half for f16 {}
impl Half for bf16 {}

impl Element for f32 {}
impl Element for f16 {}
impl Element for bf16 {}

impl<T: Element> Readable<T> for T {}
impl<T: Element> Readable<T> for Slot<T> {}

pub(super) mod sealed {
    pub trait Half {
        const __IS_BF16: bool;
        fn __bits(self) -> u16;
        fn __from_bits(bits: u16) -> Self;
    }

    pub trait Element {
        fn __widen(self) -> f32;
        fn __narrow(value: f32) -> Self;
    }

    /// It has the layout of `T`.
    pub trait Readable<T> {
        const __IS_SLOT: bool;
        fn __get(&self) -> T;
    }
}

impl sealed::Element for f32 {
    fn __widen(self) -> f32 {
        self
    }

    fn __narrow(value: f32) -> f32 {
        value
    }
}

impl<T: Element> sealed::Readable<T> for T {
    const __IS_SLOT: bool = false;

    fn __get(&self) -> T {
        *self
    }
}

impl<T: Element> sealed::Readable<T> for Slot<T> {
    const __IS_SLOT: bool = true;

    fn __get(&self) -> T {
        self.get()
    }
}

macro_rules! halves {
    ($($ty:ident $is_bf16:literal)*) => {$(
        impl sealed::Half for $ty {
            const __IS_BF16: bool = $is_bf16;

            fn __bits(self) -> u16 {
                self.to_bits()
            }

            fn __from_bits(bits: u16) -> $ty {
                $ty::from_bits(bits)
            }
        }

        impl sealed::Element for $ty {
            fn __widen(self) -> f32 {
                self.to_f32()
            }

            fn __narrow(value: f32) -> $ty {
                $ty::from_f32(value)
            }
        }
    )*};
}

#[cfg_attr(kernel_compiler, wanted_by(Half, Element))]
halves!(f16 false bf16 true);
