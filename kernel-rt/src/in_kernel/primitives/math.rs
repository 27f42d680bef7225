//! The float functions that `std` lacks, from the C library.

use crate::in_kernel::math::FloatExt;

// SAFETY: these are pure, and in the C library that `std` takes its own maths from.
unsafe extern "C" {
    safe fn erff(x: f32) -> f32;
    safe fn erf(x: f64) -> f64;
}

impl FloatExt for f32 {
    fn rsqrt(self) -> f32 {
        1.0 / self.sqrt()
    }

    fn erf(self) -> f32 {
        erff(self)
    }
}

impl FloatExt for f64 {
    fn rsqrt(self) -> f64 {
        1.0 / self.sqrt()
    }

    fn erf(self) -> f64 {
        erf(self)
    }
}
