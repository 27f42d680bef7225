//! The primitives that `in_kernel` is written over, as the compiler's intrinsics.
//!
//! `kernel-rt/src/in_kernel/primitives` has the host implementations and the documentation. Most
//! primitives are the intrinsic of the same name, and this module defines the rest.

#[wanted_by(lanes)]
pub mod lanes;
mod math;
#[wanted_by(warp)]
mod warp;

pub use core::float::fast;
use core::intrinsics;
pub use core::intrinsics::*;

pub use self::warp::{
    is_known_whole_block, is_known_whole_warp, shuffle, shuffle_down, shuffle_up, shuffle_xor,
    uniform_in_block, uniform_in_warp,
};
pub use crate::abi::*;
use crate::in_kernel::prelude::{Dim3, Slot, TypeInfo};

macro_rules! queries {
    ($($name:ident)*) => {$(
        pub fn $name() -> Dim3 {
            Dim3 { x: intrinsics::$name::<0>(), y: intrinsics::$name::<1>(), z: intrinsics::$name::<2>() }
        }
    )*};
}

queries!(global_idx global_dim thread_idx block_idx block_dim grid_dim);

#[intrinsic]
pub fn shared<T, const N: usize>() -> &'static [Slot<T>; N];

#[intrinsic]
pub fn dynamic_shared<T>() -> &'static [Slot<T>];

pub fn reserve_scratch(size: usize) -> *mut u8 {
    crate::lang::reserve(scratch_memory(), size, SCRATCH_BYTES)
}

pub fn has_ptx() -> bool {
    arch() != 0
}

/// rustc has already checked the operand's type.
pub fn operand<T>(value: T) -> T {
    value
}

#[stand_in]
unsafe impl<T: ?Sized> TypeInfo for T {}
