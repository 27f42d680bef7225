//! Constants and polynomials for `f32`, written by tools/fit_maths.py.

use super::Wide;
use crate::intrinsics::mul_add as fma;

pub const LN_2: Wide = Wide {
    high: 0.6931472,
    low: -1.9046542e-09,
};
pub const LOG2_E: Wide = Wide {
    high: 1.442695,
    low: 1.925963e-08,
};
pub const LOG10_E: Wide = Wide {
    high: 0.4342945,
    low: -1.010305e-08,
};
pub const LOG10_2: Wide = Wide {
    high: 0.30103,
    low: -1.4320989e-08,
};
pub const THIRD: Wide = Wide {
    high: 0.33333334,
    low: -9.934108e-09,
};
pub const HALF_PI: Wide = Wide {
    high: 1.5707964,
    low: -4.371139e-08,
};
/// The third term of π/2, after the two of `HALF_PI`.
pub const HALF_PI_REST: f32 = -1.7151245e-15;
pub const TWO_OVER_PI: f32 = 0.63661975;
pub const EXP_SCALE: f32 = 0.33316204;
/// `EXP_SCALE ln 2`, to 34.9 bits. Its low bits are zero.
pub const EXP_STEP: f32 = 0.23093033;
pub const RSQRT_BASE: u32 = 0x5f0b_3683;
pub const RSQRT_SUM: f32 = 1.8909874;

/// `exp(x / EXP_SCALE) = 1 + x p(x)`, to 28.0 bits.
pub fn scaled_exp_tail(x: f32) -> f32 {
    let p: f32 = 1.0;
    let p = fma(p, x, 2.0408773);
    let p = fma(p, x, 3.3822627);
    let p = fma(p, x, 4.50687);
    let p = fma(p, x, 4.504627);
    fma(p, x, 3.0015426)
}

/// `exp(x) = 1 + x + x² p(x)`, to 28.2 bits.
pub fn exp_tail(x: f32) -> f32 {
    let p: f32 = 0.0013823212;
    let p = fma(p, x, 0.008368824);
    let p = fma(p, x, 0.04166824);
    let p = fma(p, x, 0.1666652);
    fma(p, x, 0.49999994)
}

/// `exp(x) - 1 = x + x² p(x)`, to 31.0 bits.
pub fn exp_m1_tail(x: f32) -> f32 {
    let p: f32 = 0.00019744285;
    let p = fma(p, x, 0.0013933708);
    let p = fma(p, x, 0.008333566);
    let p = fma(p, x, 0.041666478);
    let p = fma(p, x, 0.16666666);
    fma(p, x, 0.5)
}

/// `2^x = 1 + x p(x)`, to 27.9 bits.
pub fn exp2_tail(x: f32) -> f32 {
    let p: f32 = 0.00015199561;
    let p = fma(p, x, 0.001339147);
    let p = fma(p, x, 0.009618996);
    let p = fma(p, x, 0.055503584);
    let p = fma(p, x, 0.24022643);
    fma(p, x, 0.6931472)
}

/// `ln(1 + x) = x + x² p(x)`, to 27.8 bits.
pub fn ln_tail(x: f32) -> f32 {
    let p: f32 = -0.076217495;
    let p = fma(p, x, 0.12907909);
    let p = fma(p, x, -0.13244815);
    let p = fma(p, x, 0.14181304);
    let p = fma(p, x, -0.1660876);
    let p = fma(p, x, 0.20001997);
    let p = fma(p, x, -0.250016);
    let p = fma(p, x, 0.33333325);
    fma(p, x, -0.49999988)
}

/// `atanh(x) = x + x³ / 3 + x⁵ p(x²)`, to 36.8 bits.
pub fn atanh_tail(x: f32) -> f32 {
    let p: f32 = 0.1171007;
    let p = fma(p, x, 0.14273539);
    fma(p, x, 0.20000076)
}

/// `sin(x) = x + x³ p(x²)`, to 27.8 bits.
pub fn sin_tail(x: f32) -> f32 {
    let p: f32 = -0.00019508234;
    let p = fma(p, x, 0.008332108);
    fma(p, x, -0.16666654)
}

/// `cos(x) = 1 - x² / 2 + x⁴ p(x²)`, to 32.7 bits.
pub fn cos_tail(x: f32) -> f32 {
    let p: f32 = 2.4430285e-05;
    let p = fma(p, x, -0.0013887299);
    fma(p, x, 0.041666646)
}

/// `asin(x) = x + x³ p(x²)`, to 27.6 bits.
pub fn asin_tail(x: f32) -> f32 {
    let p: f32 = 0.042156924;
    let p = fma(p, x, 0.02418554);
    let p = fma(p, x, 0.045469016);
    let p = fma(p, x, 0.0749531);
    fma(p, x, 0.16666752)
}

/// `atan(x) = x + x³ p(x²)`, to 28.5 bits.
pub fn atan_tail(x: f32) -> f32 {
    let p: f32 = -0.0017901255;
    let p = fma(p, x, 0.010898567);
    let p = fma(p, x, -0.031147093);
    let p = fma(p, x, 0.057925675);
    let p = fma(p, x, -0.08401511);
    let p = fma(p, x, 0.1095149);
    let p = fma(p, x, -0.14264101);
    let p = fma(p, x, 0.19998534);
    fma(p, x, -0.333333)
}

/// `sinh(x) = x + x³ p(x²)`, to 28.4 bits.
pub fn sinh_tail(x: f32) -> f32 {
    let p: f32 = 2.8934003e-06;
    let p = fma(p, x, 0.0001981578);
    let p = fma(p, x, 0.008333516);
    fma(p, x, 0.16666663)
}

/// `tanh(x) = x + x³ p(x²)`, to 27.7 bits.
pub fn tanh_tail(x: f32) -> f32 {
    let p: f32 = -0.0057000867;
    let p = fma(p, x, 0.020634117);
    let p = fma(p, x, -0.05373794);
    let p = fma(p, x, 0.13331416);
    fma(p, x, -0.3333328)
}

/// `(1 - x) / (1 + x) = 1 + x p(x)`, to 29.9 bits.
pub fn tanh_far(x: f32) -> f32 {
    let p: f32 = -0.7244415;
    let p = fma(p, x, 1.5357308);
    let p = fma(p, x, -1.9026548);
    let p = fma(p, x, 1.9883137);
    let p = fma(p, x, -1.9992384);
    let p = fma(p, x, 1.9999765);
    fma(p, x, -1.9999998)
}

/// `erf(x) = x + x p(x²)`, to 29.3 bits.
pub fn erf_near(x: f32) -> f32 {
    let p: f32 = 7.846108e-05;
    let p = fma(p, x, -0.0008007878);
    let p = fma(p, x, 0.005188074);
    let p = fma(p, x, -0.026853692);
    let p = fma(p, x, 0.11283583);
    let p = fma(p, x, -0.37612626);
    fma(p, x, 0.12837917)
}

/// `erf(1 + x) = 1 - 2^p(x)`, to 27.7 bits.
pub fn erf_far(x: f32) -> f32 {
    let p: f32 = 0.00021591148;
    let p = fma(p, x, -0.0024380619);
    let p = fma(p, x, 0.0140101835);
    let p = fma(p, x, -0.059726935);
    let p = fma(p, x, -1.2163968);
    let p = fma(p, x, -3.8072217);
    fma(p, x, -2.6684167)
}

/// `1 / cbrt(x)` for `x` from 1 to 1.27, to 18.0 bits.
pub fn inverse_cbrt(x: f32) -> f32 {
    let p: f32 = -0.11503261;
    let p = fma(p, x, 0.5586028);
    let p = fma(p, x, -1.1050025);
    fma(p, x, 1.661429)
}
