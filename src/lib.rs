//! What the end-to-end tests share: the devices to run on, and NVIDIA's tools.

mod devices;
mod tools;

pub use devices::{devices, on_each_device};
pub use tools::{assert_ptxas_accepts_every_kernel, cuda_tool};

/// Runs the manual's programs.
#[cfg(doctest)]
#[doc = include_str!("../docs/runtime.md")]
struct RuntimeManual;
