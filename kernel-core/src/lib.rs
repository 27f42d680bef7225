//! The compiler behind the kernel attribute: Rust source in, PTX and native code out.

pub mod abi;
#[doc(hidden)]
pub mod back;
mod compiler;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod ir;
mod job;
#[doc(hidden)]
pub mod passes;

pub use compiler::Compiler;
pub use job::*;
