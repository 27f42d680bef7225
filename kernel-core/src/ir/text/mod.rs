//! The IR as text, for dumps and tests. `docs/internals/ir.md` shows the syntax.

mod gpu;
mod names;
#[cfg(test)]
mod parse;
mod print;
mod simd;

#[cfg(test)]
pub use parse::parse;
