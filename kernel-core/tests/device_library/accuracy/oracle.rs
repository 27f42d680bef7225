//! Arithmetic in at least 128 bits.

use std::cell::RefCell;

pub use astro_float_num::BigFloat as Real;
use astro_float_num::{Consts, RoundingMode, Sign};

const ROUNDING: RoundingMode = RoundingMode::ToEven;

pub struct Oracle {
    bits: usize,
    constants: Consts,
}

type Elementary = fn(&Real, usize, RoundingMode, &mut Consts) -> Real;
type Arithmetic = fn(&Real, &Real, usize, RoundingMode) -> Real;

thread_local! {
    static ORACLE: RefCell<Oracle> = RefCell::new(Oracle { bits: 0, constants: Consts::new().unwrap() });
}

/// Built from the bits, so that subnormals are exact too.
pub fn real(x: f64) -> Real {
    let unit = ulp(x);
    let mut value = Real::from_i64((x / unit) as i64, 64);
    if x != 0.0 {
        value.set_exponent(value.exponent().unwrap() + unit.log2() as i32);
    }
    value
}

pub fn ulp(x: f64) -> f64 {
    super::binade(x).max(f64::MIN_POSITIVE) * f64::EPSILON
}

/// The nearest `f64`, and how far below the exact value that is, in ULP.
pub fn nearest(exact: &Real) -> (f64, f64) {
    let (Some(&[.., top]), Some(exponent)) = (exact.mantissa_digits(), exact.exponent()) else {
        panic!("the oracle gave {exact}");
    };
    let sign = if exact.sign() == Some(Sign::Neg) {
        -1.0
    } else {
        1.0
    };
    let last_place = (exponent - 53).max(-1074);
    let dropped = (last_place - (exponent - 64)).min(100);
    let kept = (u128::from(top) + (1 << (dropped - 1))) >> dropped;
    let short = (i128::from(top) - (kept << dropped) as i128) as f64 / 2f64.powi(dropped);
    (
        sign * kept as f64 * f64::from(last_place).exp2(),
        sign * short,
    )
}

impl Oracle {
    /// Provides an oracle with enough precision to add one to `x`, however small `x` is.
    pub fn with<R>(x: f64, work: impl FnOnce(&mut Oracle) -> R) -> R {
        ORACLE.with_borrow_mut(|oracle| {
            oracle.bits = 128 + (-x.abs().log2()) as usize;
            work(oracle)
        })
    }

    pub fn apply(&mut self, f: Elementary, x: &Real) -> Real {
        f(x, self.bits, ROUNDING, &mut self.constants)
    }

    pub fn of(&mut self, f: Elementary, x: f64) -> Real {
        self.apply(f, &real(x))
    }

    pub fn combine(&self, f: Arithmetic, a: &Real, b: &Real) -> Real {
        f(a, b, self.bits, ROUNDING)
    }

    pub fn sqrt(&self, x: &Real) -> Real {
        x.sqrt(self.bits, ROUNDING)
    }

    pub fn pi(&mut self) -> Real {
        self.constants.pi(self.bits, ROUNDING)
    }

    /// Returns `None` far outside the range of `f64`.
    pub fn power(&mut self, x: f64, y: f64) -> Option<Real> {
        if (y * x.abs().log2()).abs() > 1100.0 || x.abs() == 1.0 {
            return None;
        }
        let ln = self.of(Real::ln, x.abs());
        let power = self.apply(Real::exp, &self.combine(Real::mul, &ln, &real(y)));
        Some(if x < 0.0 && y % 2.0 != 0.0 {
            power.neg()
        } else {
            power
        })
    }

    pub fn atan2(&mut self, y: f64, x: f64) -> Real {
        let slope = self.combine(Real::div, &real(y), &real(x));
        let angle = self.apply(Real::atan, &slope);
        let pi = self.pi();
        match (x < 0.0, y < 0.0) {
            (false, _) => angle,
            (true, false) => self.combine(Real::add, &angle, &pi),
            (true, true) => self.combine(Real::sub, &angle, &pi),
        }
    }

    /// `2 / √π exp(-x²) Σ x (2x²)^n / (1 · 3 ⋯ (2n + 1))`, whose terms all have one sign.
    pub fn erf(&mut self, x: f64) -> Real {
        let square = self.combine(Real::mul, &real(x), &real(x));
        let (mut sum, mut term) = (real(0.0), real(2.0 * x));
        for n in 1..(40.0 + 30.0 * x.abs()) as u32 {
            sum = self.combine(Real::add, &sum, &term);
            term = self.combine(
                Real::div,
                &self.combine(Real::mul, &term, &square),
                &real(f64::from(n) + 0.5),
            );
        }
        let (growth, pi) = (self.apply(Real::exp, &square), self.pi());
        self.combine(
            Real::div,
            &sum,
            &self.combine(Real::mul, &growth, &self.sqrt(&pi)),
        )
    }
}
