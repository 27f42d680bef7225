//! Transcendental functions, from IEEE arithmetic alone, so that every device gives the same bits.
//!
//! Each algorithm is written once, over `super::Float`. `single` and `double` both include its file.
//! rustc compiles these files too, for their tests.
//!
//! A function computes its usual result first, and only then branches for rare arguments. The GPU's passes
//! recognise that shape, and let neighbouring calls share the branch.

pub mod double;
pub mod single;

mod huge_angle;
mod pi_fit;
