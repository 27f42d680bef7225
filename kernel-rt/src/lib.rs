//! GPU kernels in ordinary Rust: devices, buffers and launches.
//!
//! Mark a function with `#[kernel]`, open a [`Device`], fill some [`Buffer`]s, and call the
//! function's `launch`. The [`prelude`] holds all that a program and its kernels need.

mod host;
mod in_kernel;

pub use host::backend::info::DeviceInfo;
pub use host::buffer::{Buffer, DeviceSlice, Loan, Pinned, View, ViewMut};
pub use host::device::{Device, Event, RawHandles, Stream};
pub use host::error::{Error, Panic};
pub use host::image::{Image, PassedOver, Version};
pub use host::instance;
pub use host::shape::{Extent, Grid, Shape};
pub use in_kernel::{fast, hooks, tensor};
pub use kernel_abi::Properties;
pub use kernel_macros::device_library;
pub use kernel_sim::{Counters, Fault, FaultKind, Site, SourceLine};
pub use prelude::*;
pub use {bytemuck, half};
#[cfg(feature = "cust")]
pub use {cust, host::cust::CustDevice};

/// The names that most programs and kernels need.
pub mod prelude {
    pub use kernel_macros::{TypeInfo, kernel, overlay};

    pub use crate::host::buffer::Buffer;
    pub use crate::host::device::Device;
    pub use crate::host::image::Image;
    pub use crate::host::instance::Instance;
    pub use crate::host::shape::Grid;
    pub use crate::in_kernel::prelude::*;
}

/// What generated stubs call. Nothing here is stable.
#[doc(hidden)]
pub mod __private {
    pub use crate::host::image::{Code, MessageArgs, Native, ParamBlock, Refused, Variant, refuse};
    pub use crate::host::instance::export::{Compiled, Exported};
    pub use crate::host::launch::{Launch, LengthRule};
    pub use crate::in_kernel::primitives::context::{BufferArg, Thread};
    pub use crate::in_kernel::primitives::{has_ptx, inline_ptx, operand, unroll};
    pub use kernel_abi as abi;
    pub use kernel_macros::compile_instance;
    #[cfg(target_arch = "aarch64")]
    pub use std::arch::is_aarch64_feature_detected as has_feature;
    #[cfg(target_arch = "x86_64")]
    pub use std::arch::is_x86_feature_detected as has_feature;
    pub use std::format;

    pub use crate::__native_code as native_code;
}

/// Assembles a kernel's CPU code into the calling crate.
#[doc(hidden)]
#[macro_export]
macro_rules! __native_code {
    ($assembly:literal) => {
        #[cfg(target_arch = "x86_64")]
        ::core::arch::global_asm!($assembly, options(raw, att_syntax));
        #[cfg(not(target_arch = "x86_64"))]
        ::core::arch::global_asm!($assembly, options(raw));
    };
}
