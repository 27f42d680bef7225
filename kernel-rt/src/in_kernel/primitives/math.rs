//! The float functions that `std` lacks. `erf` is the C library's. `rsqrt` takes the same steps as the device
//! library's, so that `reference` gives the same bits as the other devices.

use crate::in_kernel::math::FloatExt;

// SAFETY: these are pure, and in the C library that `std` takes its own maths from.
unsafe extern "C" {
    safe fn erff(x: f32) -> f32;
    safe fn erf(x: f64) -> f64;
}

macro_rules! float_ext {
    ($T:ident, $Bits:ident, $erf:ident, base $base:literal, steps $steps:literal) => {
        impl FloatExt for $T {
            fn rsqrt(self) -> $T {
                const WHOLE: $T = 1.0 / $T::EPSILON;
                const LOW_BITS: u32 = $Bits::BITS - 32;
                const SUM: $T = 495_711.0 / 262_144.0;
                if self.is_subnormal() {
                    return (self * (WHOLE * WHOLE)).rsqrt() * WHOLE;
                }
                if !(self.is_normal() && self > 0.0) {
                    return 1.0 / self.sqrt();
                }
                let guess = $T::from_bits(($base - (self.to_bits() >> LOW_BITS >> 1)) << LOW_BITS);
                let rough = guess * (-self * guess).mul_add(guess, SUM);
                (0..$steps).fold(rough, |y, _| {
                    let error = (-self * y).mul_add(y, 1.0);
                    (y * error).mul_add(error.mul_add(0.375, 0.5), y)
                })
            }

            fn erf(self) -> $T {
                $erf(self)
            }
        }
    };
}

float_ext!(f32, u32, erff, base 0x5f0b_3683, steps 1);
float_ext!(f64, u64, erf, base 0x5fe1_66d0, steps 2);
