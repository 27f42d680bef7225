//! The compiler behind the kernel attribute: Rust source in, PTX and native code out.

pub mod abi;
mod analysis;
mod driver;
#[doc(hidden)]
pub mod eval;
mod front;
#[doc(hidden)]
pub mod ir;
mod job;
#[doc(hidden)]
pub mod opt;
mod stored;
#[doc(hidden)]
pub mod target;

pub use driver::Compiler;
pub use job::*;
