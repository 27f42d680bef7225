//! The parts that workloads are made of.

mod buffers;
mod random;
mod simulate;
mod sparse;
mod verify;
mod workload;

pub use buffers::{Loaded, RawArgument, Role};
pub use random::{random, random_below, random_words};
pub use simulate::Recording;
pub use sparse::{Pattern, assert_product, row_entries};
pub use verify::{Agreement, Contents, assert_close, periodic, verify};
pub use workload::{Size, Workload, input, int, launch, line, output, tiles, updated, value};
