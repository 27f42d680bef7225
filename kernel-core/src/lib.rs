//! The compiler behind the kernel attribute: Rust source in, PTX and native code out.
//!
//! [`Compiler`] is the entry point, and `driver/pipeline.rs` lists the stages that it runs.

pub mod abi;
mod analysis;
mod driver;
mod eval;
mod front;
mod ir;
mod job;
mod opt;
mod stack;
mod stored;
mod target;
#[cfg(test)]
mod tests;

pub use driver::Compiler;
pub use job::*;
