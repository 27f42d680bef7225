//! Measures the maths functions in units in the last place (ULP) of the true result.

mod functions;
mod oracle;

use fastrand::Rng;

pub use self::functions::FUNCTIONS;
use self::oracle::{Oracle, Real};

/// Arguments that are special cases, and the extremes of both formats.
pub const SPECIAL: [f64; 14] = [
    0.0,
    0.5,
    1.0,
    2.0,
    3.0,
    1e10,
    5e-324,
    f64::MIN_POSITIVE,
    f64::MAX,
    f32::from_bits(1) as f64,
    f32::MIN_POSITIVE as f64,
    f32::MAX as f64,
    f64::INFINITY,
    f64::NAN,
];

/// What a function's second argument is.
#[derive(Clone, Copy, PartialEq)]
pub enum Second {
    Unused,
    Number,
    Exponent,
}

pub struct Function {
    pub name: &'static str,
    pub second: Second,
    pub single: fn(f32, f32) -> f32,
    pub double: fn(f64, f64) -> f64,
    /// The oracle for `f32`, and for special values.
    pub host: fn(f64, f64) -> f64,
    /// The oracle for `f64`. It returns `None` where the host's answer is beyond doubt.
    exact: fn(&mut Oracle, f64, f64) -> Option<Real>,
}

/// The greatest error seen, and where.
#[derive(Debug, Default)]
pub struct Worst {
    pub ulps: f64,
    pub at: (f64, f64),
}

impl Worst {
    fn note(&mut self, ulps: f64, x: f64, y: f64) {
        if ulps > self.ulps {
            (self.ulps, self.at) = (ulps, (x, y));
        }
    }
}

/// The error where both are NaN, or equal, or only one of them is finite.
fn special_error(ours: f64, expected: f64) -> Option<f64> {
    if ours == expected || ours.is_nan() && expected.is_nan() {
        return Some(0.0);
    }
    (!ours.is_finite() || !expected.is_finite()).then_some(f64::INFINITY)
}

/// The greatest power of two that is not above `x` in magnitude.
fn binade(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

impl Function {
    pub fn single_error(&self, x: f32, y: f32) -> f64 {
        // Infinity stands one step above the greatest float.
        let top = 2f64.powi(128);
        let ours = f64::from((self.single)(x, y)).clamp(-top, top);
        let expected = (self.host)(x.into(), y.into()).clamp(-top, top);
        let ulp =
            binade(expected).clamp(f32::MIN_POSITIVE.into(), top / 2.0) * f64::from(f32::EPSILON);
        special_error(ours, expected).unwrap_or((ours - expected).abs() / ulp)
    }

    /// The true result, as its nearest `f64` and how far below the true result that is, in ULP.
    fn truth(&self, x: f64, y: f64) -> (f64, f64) {
        let host = (self.host)(x, y);
        let ordinary = |x: f64| x.is_finite() && x != 0.0;
        if host.is_nan() || !ordinary(x) || self.second != Second::Unused && !ordinary(y) {
            return (host, 0.0);
        }
        Oracle::with(x, |oracle| (self.exact)(oracle, x, y))
            .map_or((host, 0.0), |exact| oracle::nearest(&exact))
    }

    pub fn exact_double(&self, x: f64, y: f64) -> f64 {
        self.truth(x, y).0
    }

    pub fn double_error(&self, x: f64, y: f64) -> f64 {
        let (ours, (nearest, short)) = ((self.double)(x, y), self.truth(x, y));
        if !ours.is_finite() || !nearest.is_finite() {
            return special_error(ours, nearest).unwrap_or(0.0);
        }
        ((ours - nearest) / oracle::ulp(nearest) - short).abs()
    }

    /// Random arguments for a format whose exponents reach `range`.
    fn arguments(&self, rng: &mut Rng, range: f64) -> (f64, f64) {
        let x = number(rng, range);
        let y = match self.second {
            Second::Unused => 0.0,
            Second::Exponent if rng.u8(..4) > 0 => {
                // Spread the results over the format, where most random exponents would overflow.
                let y = range * (2.1 * rng.f64() - 1.1) / x.abs().log2();
                if x < 0.0 { y.round() } else { y }
            }
            Second::Exponent => (rng.f64() - 0.5) * 40.0,
            Second::Number if rng.bool() => x * number(rng, 2.0),
            Second::Number => number(rng, range),
        };
        (x, y)
    }
}

/// A quarter each: any exponent, moderate exponents, within ±2, and close to ±1.
fn number(rng: &mut Rng, range: f64) -> f64 {
    let significand = 1.0 + rng.f64();
    let magnitude = match rng.u8(..4) {
        0 => significand * (range * (2.06 * rng.f64() - 1.06)).floor().exp2(),
        1 => significand * f64::from(rng.i32(-12..12)).exp2(),
        2 => significand * rng.f64(),
        _ => 1.0 + (significand - 1.5) * rng.f64() * f64::from(rng.i32(-30..1)).exp2(),
    };
    if rng.u8(..3) == 0 {
        -magnitude
    } else {
        magnitude
    }
}

/// Every `stride`th bit pattern, if the function has one argument.
pub fn sweep_single(function: &Function, stride: usize) -> Worst {
    let mut worst = Worst::default();
    if function.second == Second::Unused {
        for x in (0..=u32::MAX).step_by(stride).map(f32::from_bits) {
            worst.note(function.single_error(x, 0.0), x.into(), 0.0);
        }
    }
    worst
}

pub fn sample_single(function: &Function, samples: usize) -> Worst {
    let (mut rng, mut worst) = (Rng::with_seed(32), Worst::default());
    for _ in 0..samples {
        let (x, y) = function.arguments(&mut rng, 140.0);
        let (x, y) = (x as f32, y as f32);
        worst.note(function.single_error(x, y), x.into(), y.into());
    }
    worst
}

pub fn sample_double(function: &Function, samples: usize) -> Worst {
    let (mut rng, mut worst) = (Rng::with_seed(64), Worst::default());
    for _ in 0..samples {
        let (x, y) = function.arguments(&mut rng, 1024.0);
        worst.note(function.double_error(x, y), x, y);
    }
    worst
}
