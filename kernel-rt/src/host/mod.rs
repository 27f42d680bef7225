//! What a program calls: devices, buffers and launches.

pub mod buffer;
pub mod device;
pub mod error;
pub mod image;
pub mod instance;
pub mod launch;
pub mod version;
