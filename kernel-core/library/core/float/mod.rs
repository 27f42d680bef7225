//! The methods of `f32` and `f64`.

mod constants;
mod exact;

pub use self::constants::modules;
