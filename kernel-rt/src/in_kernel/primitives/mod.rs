//! The primitives that the rest of `in_kernel` is written over, as rustc builds them for the host.
//!
//! The kernel compiler skips this folder. It reads `kernel-core/library/rt/primitives` instead, which
//! gives the same names to its intrinsics. To add a primitive, define it in both places. A primitive
//! that is also public API, such as [`thread_idx`] or [`shared`], has its documentation here.
//!
//! | module | primitives |
//! | --- | --- |
//! | [`thread`] | A thread's position, the target's capabilities, and barriers |
//! | [`warp`] | Shuffles and votes |
//! | [`memory`] | Racy and atomic accesses, and pointer arithmetic |
//! | [`mod@shared`], [`scratch`] | A block's shared memory, and a launch's scratch memory |
//! | [`lanes`] | The operations on a whole `Simd` |
//! | [`ptx`] | What `ptx!` expands to |
//! | [`fast`] | The functions of `kernel_rt::fast`, for each float type |
//! | [`math`], [`type_info`] | The impls of `FloatExt` and `TypeInfo` |
//!
//! They find the running kernel thread in [`context`], which has no counterpart in compiled code.

pub mod context;
pub mod fast;
pub mod lanes;
mod math;
mod memory;
mod ptx;
mod scratch;
mod shared;
mod thread;
mod type_info;
mod warp;

pub use kernel_abi::{MAX_BLOCK_THREADS, SCRATCH_BYTES, WARP_SIZE};

pub use self::{memory::*, ptx::*, scratch::*, shared::*, thread::*, type_info::*, warp::*};

/// Asks the kernel compiler to unroll the innermost loop around the call by a constant factor, or fully if that is zero.
#[inline(always)]
pub fn unroll(_factor: usize) {}
