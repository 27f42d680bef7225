//! Turns a syntax tree into a program: names become numbers, and each instruction gets its meaning.

mod bits;
mod compare;
mod control;
mod convert;
mod float;
mod function;
mod instruction;
mod integer;
mod link;
mod matrix;
mod operands;
mod scope;
mod sync;
mod transfer;

pub use link::{Linked, link};
