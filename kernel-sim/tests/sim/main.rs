//! The simulator, through its public interface.

mod control;
mod counters;
mod cpp;
mod driver;
mod faults;
mod hardware;
mod instructions;
mod malformed;
mod ordering;
mod rounding;
mod support;
mod tensor;
mod warps;
