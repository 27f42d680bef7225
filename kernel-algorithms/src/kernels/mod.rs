//! The kernels, to name in [`kernel_rt::instances!`].

mod elementwise;
mod reduce_scan;
pub(crate) mod tile;

pub use elementwise::{fused0, fused1, fused2, fused3, fused4, fused5, fused6, map};
pub use reduce_scan::{reduce, scan};
