//! The methods of the integer types.

mod arithmetic;
mod bits;
mod limits;
mod parse;
mod powers;
mod signed;
mod unsigned;

pub use self::limits::modules;
