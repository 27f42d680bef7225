//! Tests of the IR, the interpreter and the passes.

mod eval;
mod text;
