//! Runs a launch on one host thread, so that it is deterministic.
//!
//! `launch` gives time slices to blocks, `block` gives them to warps, and `warp` picks a group of
//! lanes that are at one instruction. An `Executor` then runs that group until it splits, waits or ends.

mod access;
mod block;
mod call;
mod collective;
mod copy;
mod execute;
mod launch;
mod locate;
mod machine;
mod matrix;
mod printf;
mod shape;
mod warp;

pub use launch::run;
pub use machine::Job;
pub use shape::Shape;
