//! The back ends, from IR text: native code is assembled and run, and PTX goes through ptxas.

mod cooperation;
mod generator;
mod gpu;
mod harness;
mod launches;
mod operations;
mod tiers;
