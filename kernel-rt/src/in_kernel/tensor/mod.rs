//! Tensor cores: products of 16 x 16 matrices that a warp holds in its registers, and the
//! asynchronous copies that feed them.
//!
//! A matrix is distributed over the 32 lanes, 8 elements to each. So every lane of the warp must make the
//! same calls, with the same memory. The manual has a chapter on tensor cores.
//!
//! ```
//! use kernel_rt::half::f16;
//! use kernel_rt::tensor::{Accumulator, Layout, MatrixA, MatrixB};
//! use kernel_rt::prelude::*;
//!
//! fn product(a: &[f16], b: &[f16], c: &[Slot<f32>]) {
//!     let a = MatrixA::load(a, 0, 16, Layout::RowMajor);
//!     let b = MatrixB::load(b, 0, 16, Layout::RowMajor);
//!     let mut sums = Accumulator::filled(0.0);
//!     sums.add_product(a, b);
//!     sums.store(c, 0, 16, Layout::RowMajor);
//! }
//! ```

// Loads and products use `mma` where the target runs PTX, and `software` elsewhere. A target with
// hardware warps loads with `shuffles` from memory that `mma` cannot read.
mod accumulator;
mod copy;
mod element;
mod factor;
mod layout;
mod mma;
mod shuffles;
#[cfg_attr(kernel_compiler, exact_floats)]
mod software;

pub use self::accumulator::Accumulator;
pub use self::copy::{commit_copies, copy_async, copy_async_or_zero, wait_for_copies};
pub use self::element::{Element, Half, Readable};
pub use self::factor::{Factor, MatrixA, MatrixB};
pub use self::layout::Layout;
