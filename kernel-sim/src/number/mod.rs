//! PTX's types, and float arithmetic in every format and rounding mode.

mod exact;
mod format;
mod types;

pub use exact::{add, divide, fma, from_integer, multiply, square_root};
pub use format::{Format, Rounding};
pub use types::{Kind, Type, low_bits};
