//! Double-word arithmetic: a number of twice the precision is the unevaluated sum of two floats.

use super::Float;
use crate::intrinsics::{mul_add as fma, sqrt};

#[derive(Clone, Copy)]
pub struct Wide {
    pub high: Float,
    pub low: Float,
}

impl Wide {
    pub fn exactly(high: Float) -> Wide {
        Wide { high, low: 0.0 }
    }

    pub fn two_sum(a: Float, b: Float) -> Wide {
        let high = a + b;
        let from_b = high - a;
        Wide {
            high,
            low: (a - (high - from_b)) + (b - from_b),
        }
    }

    /// A cheaper `two_sum`. `large` must be zero, or at least as large in magnitude as `small`.
    pub fn fast_two_sum(large: Float, small: Float) -> Wide {
        let high = large + small;
        Wide {
            high,
            low: small - (high - large),
        }
    }

    pub fn two_product(a: Float, b: Float) -> Wide {
        let high = a * b;
        Wide {
            high,
            low: fma(a, b, -high),
        }
    }

    pub fn round(self) -> Float {
        self.high + self.low
    }

    pub fn plus(self, other: Wide) -> Wide {
        let sum = Wide::two_sum(self.high, other.high);
        Wide::fast_two_sum(sum.high, sum.low + (self.low + other.low))
    }

    pub fn scaled(self, factor: Float) -> Wide {
        let product = Wide::two_product(self.high, factor);
        Wide {
            high: product.high,
            low: fma(self.low, factor, product.low),
        }
    }

    pub fn times(self, other: Wide) -> Wide {
        let product = self.scaled(other.high);
        Wide {
            high: product.high,
            low: fma(self.high, other.low, product.low),
        }
    }

    pub fn divided_by(self, divisor: Wide) -> Wide {
        let inverse: Float = 1.0 / divisor.high;
        let high = self.high * inverse;
        let left = fma(
            -high,
            divisor.low,
            fma(-high, divisor.high, self.high) + self.low,
        );
        Wide {
            high,
            low: left * inverse,
        }
    }

    /// The square root of a positive number.
    pub fn sqrt(self) -> Wide {
        let high = sqrt(self.high);
        Wide {
            high,
            low: (fma(-high, high, self.high) + self.low) / (high + high),
        }
    }
}
