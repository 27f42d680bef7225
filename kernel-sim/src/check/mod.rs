//! What the simulator keeps about accesses: their order, their races and their cost.

mod counters;
mod order;
mod shadow;

pub use counters::{Counters, bank_conflicts, sectors};
pub use order::{Event, Order, Threads, View};
pub use shadow::{Accessor, Record, Shadow, Touch};
