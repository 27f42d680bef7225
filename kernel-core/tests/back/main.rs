//! The back ends, from IR text: native code is assembled and run, and PTX goes through ptxas.

mod cooperation;
mod gangs;
mod generator;
mod gpu;
mod guarded;
mod harness;
mod launches;
mod miscompiles;
mod opcodes;
mod operations;
#[path = "../support/seeds.rs"]
mod seeds;
mod tiers;

use seeds::seeds;
