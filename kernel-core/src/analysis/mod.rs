//! Questions about code, which change nothing.

mod buffer_use;
mod call_graph;
mod code;
mod constants;
mod definitions;
mod flow_graph;
mod frames;
mod induction;
mod interval;
mod known_bits;
mod provenance;
pub mod uniformity;
mod waiting_loops;

pub use buffer_use::BufferUses;
pub use call_graph::CallGraph;
pub use code::*;
pub use constants::{Constant, ConstantPropagation, constant_fold};
pub use definitions::Definitions;
pub use flow_graph::FlowGraph;
pub use frames::*;
pub use induction::{ExitTest, LoopInfo, Stride};
pub use interval::{Interval, NON_NULL, is_bounded};
pub use known_bits::{KnownBits, Transfer};
pub use provenance::{Flat, Memory, MemorySet, Provenance, derived_from};
pub use waiting_loops::{Waiting, WaitingLoops, observes_atomics, spins, waiting_loops};
