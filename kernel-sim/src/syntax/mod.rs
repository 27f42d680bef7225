//! Parses PTX text into a syntax tree. Nothing here knows what an instruction means.

mod body;
mod cursor;
mod lexer;
mod module;
mod tree;

pub use module::parse;
pub use tree::*;
