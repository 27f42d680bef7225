//! Tests of the IR, the interpreter and the passes.

mod differential;
mod eval;
mod files;
mod generator;
mod scale;
mod source;
mod text;
