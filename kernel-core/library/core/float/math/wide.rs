//! Numbers of twice the precision, as unevaluated sums.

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

    pub fn sum(a: Float, b: Float) -> Wide {
        let high = a + b;
        let from_b = high - a;
        Wide {
            high,
            low: (a - (high - from_b)) + (b - from_b),
        }
    }

    /// A shorter `sum`, where `great` is zero or at least as great as `small`.
    pub fn ordered_sum(great: Float, small: Float) -> Wide {
        let high = great + small;
        Wide {
            high,
            low: small - (high - great),
        }
    }

    pub fn product(a: Float, b: Float) -> Wide {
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
        let sum = Wide::sum(self.high, other.high);
        Wide::ordered_sum(sum.high, sum.low + (self.low + other.low))
    }

    pub fn scaled(self, factor: Float) -> Wide {
        let product = Wide::product(self.high, factor);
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

    pub fn over(self, divisor: Wide) -> Wide {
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

    /// Of a positive number.
    pub fn root(self) -> Wide {
        let high = sqrt(self.high);
        Wide {
            high,
            low: (fma(-high, high, self.high) + self.low) / (high + high),
        }
    }
}
