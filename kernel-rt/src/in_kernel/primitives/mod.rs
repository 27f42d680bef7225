//! The host implementation of the primitives that the rest of `in_kernel` is written over.

pub mod context;
mod memory;

pub use self::memory::*;
