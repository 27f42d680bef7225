//! The host's vector and bit instructions, in plain Rust. Each has one line, so that a file reads as a table.
//!
//! rustc refuses a path into the module of another architecture, so neither needs a `cfg`.

#[wanted_by(aarch64)]
#[rustfmt::skip]
pub mod aarch64;
mod lanes;
#[wanted_by(x86_64)]
pub mod x86_64;
