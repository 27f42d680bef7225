//! The simulator as a `libcuda.so.1`, for testing code that calls NVIDIA's driver.
//!
//! It has an sm_90 and an sm_80 device, each with its primary context, and the calls that `kernel-rt`
//! and the basics of cust and cudarc make. Work on a stream runs as late as the driver's
//! documentation allows, which exposes a missing wait.

mod api;
mod context;
mod driver;
mod pinned;
mod settings;
mod status;
#[cfg(test)]
mod tests;
mod work;

pub use api::resources::Resources;
