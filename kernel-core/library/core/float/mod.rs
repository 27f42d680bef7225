//! The methods of `f32` and `f64`.

mod constants;
mod exact;
#[exact_floats]
pub mod math;
mod transcendental;

pub use self::constants::modules;
