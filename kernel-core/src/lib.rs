//! The compiler behind the kernel attribute: Rust source in, PTX and native code out.

pub mod abi;
#[doc(hidden)]
pub mod ir;
mod job;

pub use job::*;
