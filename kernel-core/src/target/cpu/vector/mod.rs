//! The fast tier: a gang of threads that are neighbours along x runs in the lanes of vectors.
//!
//! `plan` works out how values and control flow differ between lanes, and whether vectors pay.
//! `emit` writes the code of one gang, and `driver` walks the launch in gangs.

mod driver;
mod emit;
mod plan;

pub use driver::run;
pub use plan::{Declined, Plan, Vectorise};
