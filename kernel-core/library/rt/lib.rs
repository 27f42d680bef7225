//! `kernel_rt` as kernels see it.
//!
//! `in_kernel` is a link to the folder of kernel-rt that holds the API and its documentation. The
//! other modules are what only compiled code has.

// The build script writes this file from the constants of kernel-abi.
#[rustfmt::skip]
mod abi;
pub mod bytemuck;
pub mod half;
mod in_kernel;
#[wanted_by(lang)]
mod lang;
mod primitives;

pub use self::in_kernel::prelude::*;
pub use self::in_kernel::{fast, hooks, prelude, tensor};

pub mod __private {
    pub use crate::primitives::{has_ptx, inline_ptx, operand, unroll};
}
