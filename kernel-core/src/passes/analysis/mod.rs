//! Questions about code, which change nothing.

mod call_graph;
mod code;
mod frames;
mod known;

pub use call_graph::CallGraph;
pub use code::*;
pub use frames::*;
pub use known::{Known, KnownValues, constant_result};
