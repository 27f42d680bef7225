//! The IR as text, for dumps and tests. `docs/internals/ir.md` shows the syntax.

mod gpu;
mod names;
mod parse;
mod parse_inst;
mod print;
mod simd;
mod tokens;

pub use parse::parse;
pub use print::print_function;
pub use tokens::ParseError;
