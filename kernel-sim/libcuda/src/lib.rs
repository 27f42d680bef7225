//! The simulator as a `libcuda.so.1`, for testing code that calls NVIDIA's driver.
//!
//! It has one sm_90 device with its primary context, and the calls that `kernel-rt` and cust's
//! contexts, streams, modules and buffers make. Work on a stream runs as late as the driver's
//! documentation allows, so that a missing wait shows.

mod api;
mod context;
mod driver;
mod status;
#[cfg(test)]
mod tests;
