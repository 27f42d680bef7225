//! `kernel_rt` as kernels see it: a twin of each item in kernel-rt/src/thread, where the documentation is.

pub mod block;
pub mod bytemuck;
pub mod half;
pub mod hooks;
pub mod params;
pub mod tensor;

mod index;
mod instances;
mod math;
mod memory_sizes;
mod number;
mod portion;
mod ptx;
mod reduce;
mod simd;
mod slot;
mod type_info;
pub mod warp;

pub use self::prelude::*;

pub mod __private {
    pub use crate::ptx::{has_ptx, inline_ptx, operand};
}

pub mod prelude {
    pub use crate::block;
    pub use crate::hooks::with_scratch;
    pub use crate::index::{
        Dim3, arch, block_dim, block_idx, global_dim, global_idx, grid_dim, index, is_device,
        thread_count, thread_idx,
    };
    pub use crate::math::FloatExt;
    pub use crate::portion::{Chunk, Strided};
    pub use crate::simd::{Mask, Simd, SimdElement, SimdFloat, SimdInteger, SimdSource};
    pub use crate::slot::{Atomic, AtomicInteger, Slot, dynamic_shared, shared};
    pub use crate::type_info::{TypeInfo, allocatedinline, isbitstype};
    pub use crate::warp::{self, WarpNumber};
    pub use core::intrinsics::{fence, sync_threads, sync_warp};
}
