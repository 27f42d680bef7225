//! Analyses of memory accesses: their happens-before order, their races and their cost.

mod counters;
mod order;
mod shadow;

pub use counters::{Counters, bank_conflicts, sectors};
pub use order::{Event, Order, Threads, View};
pub use shadow::{AccessKind, Accessor, Record, Shadow};
