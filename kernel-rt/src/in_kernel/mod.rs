//! The API that kernels call.
//!
//! This folder is compiled twice. rustc builds it for the host, where the `reference` device and
//! ordinary host code call it. The kernel compiler reads it as part of its device library, through
//! the link `kernel-core/library/rt/in_kernel`, with `cfg(kernel_compiler)` set.
//!
//! All that differs between the two is in [`primitives`]. The other files may name only each other,
//! `core`, `crate::bytemuck` and `crate::half`. They follow the device library's rules: operators
//! check for overflow when the kernel's crate does, so index arithmetic uses the wrapping methods,
//! and a macro call among items needs `wanted_by`, or every build would expand it.

#[cfg(not(kernel_compiler))]
pub mod primitives;
#[cfg(kernel_compiler)]
use crate::primitives;

pub mod block;
#[cfg_attr(kernel_compiler, wanted_by(fast, Float, Functions))]
pub mod fast;
pub mod hooks;
pub mod index;
mod instances;
pub mod math;
mod number;
pub mod params;
mod partition;
mod ptx;
pub mod simd;
pub mod slot;
#[cfg_attr(kernel_compiler, wanted_by(tensor))]
pub mod tensor;
mod type_info;
mod unroll;
pub mod warp;

/// The part of the crate's prelude that kernels can use.
pub mod prelude {
    pub use super::block;
    pub use super::hooks::with_scratch;
    pub use super::index::Dim3;
    pub use super::math::FloatExt;
    pub use super::partition::{Chunk, Strided};
    pub use super::primitives::{
        arch, block_dim, block_idx, dynamic_shared, fence, global_dim, global_idx, grid_dim, index,
        is_device, shared, sync_threads, sync_warp, thread_count, thread_idx,
    };
    pub use super::simd::{Mask, Simd, SimdElement, SimdFloat, SimdInteger, SimdSource};
    pub use super::slot::{Atomic, AtomicInteger, Slot};
    pub use super::type_info::{TypeInfo, allocatedinline, isbitstype};
    pub use super::warp::{self, WarpNumber};
}
