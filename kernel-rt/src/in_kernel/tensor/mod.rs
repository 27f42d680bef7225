//! Tensor cores: products of 16 x 16 matrices that a warp holds in its registers, and the
//! asynchronous copies that feed them.
//!
//! A matrix is spread over the 32 lanes, 8 elements to each. So every lane of the warp must make the
//! same calls, with the same memory. `docs/tensor-cores.md` has the whole story.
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

// The device library links to every other file of this folder, so those name only what both versions
// of the crate have.
mod accumulator;
mod copy;
mod element;
mod factor;
mod hardware;
mod places;
mod software;

pub use accumulator::Accumulator;
pub use copy::{commit_copies, copy_async, copy_async_or_zero, wait_for_copies};
pub use element::{Element, Half, Readable};
pub use factor::{Factor, MatrixA, MatrixB};
pub use places::Layout;

/// What the device library gets from the compiler. Each is asked only on a GPU.
mod intrinsics {
    pub fn is_whole_warp() -> bool {
        unreachable!("this is no GPU")
    }

    pub fn in_global_memory<T>(_: *const T) -> bool {
        unreachable!("this is no GPU")
    }

    pub fn in_shared_memory<T>(_: *const T) -> bool {
        unreachable!("this is no GPU")
    }
}
