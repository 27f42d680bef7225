//! The two types of the `half` crate. As there, arithmetic is done in `f32` and rounded after each operation.

#[exact_floats]
mod convert;
#[exact_floats]
mod types;

pub use self::types::{bf16, f16};

pub mod prelude {
    pub use super::{bf16, f16};
}
