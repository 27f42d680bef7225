//! The methods of `f32` and `f64`.

mod constants;
#[wanted_by(decimal)]
#[exact_floats]
#[no_overflow_checks]
pub(crate) mod decimal;
mod exact;
pub mod fast;
#[exact_floats]
pub mod math;
mod transcendental;

pub use self::constants::modules;
