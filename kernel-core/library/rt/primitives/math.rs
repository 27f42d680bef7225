//! The float functions that `std` lacks.

use core::float::{fast, math};

use crate::in_kernel::math::FloatExt;

impl FloatExt for f32 {
    fn rsqrt(self) -> f32 {
        if core::intrinsics::fast_math() {
            fast::single::rsqrt(self)
        } else {
            math::single::power::rsqrt(self)
        }
    }
    fn erf(self) -> f32 {
        math::single::exp::erf(self)
    }
}

impl FloatExt for f64 {
    fn rsqrt(self) -> f64 {
        if core::intrinsics::fast_math() {
            fast::double::rsqrt(self)
        } else {
            math::double::power::rsqrt(self)
        }
    }
    fn erf(self) -> f64 {
        math::double::exp::erf(self)
    }
}
