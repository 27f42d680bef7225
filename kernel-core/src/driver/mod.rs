//! Runs the stages in order, for each kind of request.

mod cache;
mod compiler;
mod emit;
mod panics;
mod pipeline;
mod split;
mod threads;
mod versions;

pub use compiler::Compiler;
