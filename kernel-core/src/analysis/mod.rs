//! Analyses: questions about code, which change nothing. The passes in `opt` and the back ends
//! share them. None is cached, so a pass computes what it needs and drops it when it changes the
//! code.
//!
//! | file | what it finds |
//! | --- | --- |
//! | `code` | Sizes, exits and effects of regions and operations. |
//! | `definitions` | The operation that defines each value. |
//! | `constants` | Constant folding, and constant propagation from assumed values. |
//! | `interval` | The arithmetic of value ranges. |
//! | `known_bits` | Trailing zeros, and so alignment. |
//! | `provenance` | The underlying object of each pointer, its kind of memory, and what may alias. |
//! | `stack_addresses` | The stack slot and constant offset of each address. |
//! | `induction` | Induction variables, their strides, and the exit tests of a loop. |
//! | `flow_graph` | The control-flow graph of a structured function. |
//! | `uniformity` | Which values and branches are the same for a group of threads. |
//! | `call_graph` | Callers, callees and recursion. |
//! | `waiting_loops` | The loops that may wait for another thread. |
//! | `buffer_use` | Whether a kernel writes a buffer before it reads it. |
//! | `frames` | Source positions and call chains for errors and remarks. |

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
mod stack_addresses;
pub mod uniformity;
mod waiting_loops;

pub use buffer_use::BufferUses;
pub use call_graph::{CallGraph, walk_kernel};
pub use code::*;
pub use constants::{Constant, ConstantPropagation, constant_fold};
pub use definitions::Definitions;
pub use flow_graph::FlowGraph;
pub use frames::*;
pub use induction::{ExitTest, LoopInfo, Stride};
pub use interval::{Interval, NON_NULL, is_bounded};
pub use known_bits::{KnownBits, Transfer, common_alignment};
pub use provenance::{Flat, Memory, MemorySet, Provenance, derived_from};
pub use stack_addresses::{Place, StackAddresses};
pub use waiting_loops::{Waiting, WaitingLoops, observes_atomics, spins, waiting_loops};
