//! The interpreter's counts against ones worked out by hand, and its results against the PTX simulator's.

mod counts;
mod results;
