//! Where a thread is in its launch.

use core::intrinsics;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

macro_rules! queries {
    ($($name:ident)*) => {$(
        pub fn $name() -> Dim3 {
            Dim3 { x: intrinsics::$name::<0>(), y: intrinsics::$name::<1>(), z: intrinsics::$name::<2>() }
        }
    )*};
}

queries!(global_idx global_dim thread_idx block_idx block_dim grid_dim);

pub use core::intrinsics::{arch, index, is_device, thread_count};
