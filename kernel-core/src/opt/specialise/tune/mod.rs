//! The passes that reshape a guarded version for a GPU, once its checks are gone and its indices
//! are 32 bits wide.
//!
//! LLVM has a relative of most of them, which runs later. Each pass here is kept because the
//! benchmarks' machine code is worse without it.

pub mod align;
mod batch_checks;
pub mod coarsen;
pub mod group_slow_paths;
pub mod hoist;
pub mod merge_branches;
pub mod merge_loads;
pub mod sink;
pub mod strength_reduce;
pub mod unroll;
