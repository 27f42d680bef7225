//! GPU kernels in ordinary Rust: devices, buffers and launches.
