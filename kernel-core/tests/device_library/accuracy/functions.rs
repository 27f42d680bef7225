//! Each function under test, with its oracles.

use super::oracle::{Real, real};
use super::{Function, Second};
use crate::math::{double, single};

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

macro_rules! unary {
    ($module:ident::$name:ident, $exact:expr) => {
        unary!($module::$name, f64::$name, $exact)
    };
    ($module:ident::$name:ident, $host:path, $exact:expr) => {
        Function {
            name: stringify!($name),
            second: Second::Unused,
            single: |x, _| single::$module::$name(x),
            double: |x, _| double::$module::$name(x),
            host: |x, _| $host(x),
            exact: $exact,
        }
    };
}

macro_rules! binary {
    ($module:ident::$name:ident, $second:ident, $exact:expr) => {
        Function {
            name: stringify!($name),
            second: Second::$second,
            single: single::$module::$name,
            double: double::$module::$name,
            host: f64::$name,
            exact: $exact,
        }
    };
}

pub static FUNCTIONS: &[Function] = &[
    unary!(exp::exp, |o, x, _| (x.abs() < 800.0)
        .then(|| o.of(Real::exp, x))),
    unary!(exp::exp2, |o, x, _| o.power(2.0, x)),
    unary!(exp::exp_m1, |o, x, _| {
        let exp = (x.abs() < 800.0).then(|| o.of(Real::exp, x))?;
        Some(o.combine(Real::sub, &exp, &real(1.0)))
    }),
    unary!(log::ln, |o, x, _| Some(o.of(Real::ln, x))),
    unary!(log::log2, |o, x, _| Some(o.of(Real::log2, x))),
    unary!(log::log10, |o, x, _| Some(o.of(Real::log10, x))),
    unary!(log::ln_1p, |o, x, _| (x > -1.0).then(
        || o.apply(Real::ln, &o.combine(Real::add, &real(x), &real(1.0)))
    )),
    unary!(trig::sin, |o, x, _| Some(o.of(Real::sin, x))),
    unary!(trig::cos, |o, x, _| Some(o.of(Real::cos, x))),
    unary!(trig::tan, |o, x, _| Some(o.of(Real::tan, x))),
    unary!(arc::asin, |o, x, _| Some(o.of(Real::asin, x))),
    unary!(arc::acos, |o, x, _| Some(o.of(Real::acos, x))),
    unary!(arc::atan, |o, x, _| Some(o.of(Real::atan, x))),
    unary!(hyperbolic::sinh, |o, x, _| (x.abs() < 800.0)
        .then(|| o.of(Real::sinh, x))),
    unary!(hyperbolic::cosh, |o, x, _| (x.abs() < 800.0)
        .then(|| o.of(Real::cosh, x))),
    unary!(hyperbolic::tanh, |o, x, _| (x.abs() < 40.0)
        .then(|| o.of(Real::tanh, x))),
    unary!(hyperbolic::asinh, |o, x, _| Some(o.of(Real::asinh, x))),
    unary!(hyperbolic::acosh, |o, x, _| Some(o.of(Real::acosh, x))),
    unary!(hyperbolic::atanh, |o, x, _| (x.abs() < 1.0)
        .then(|| o.of(Real::atanh, x))),
    unary!(power::cbrt, |o, x, _| Some(
        o.of(|x, bits, rounding, _| x.cbrt(bits, rounding), x)
    )),
    unary!(exp::erf, erf, |o, x, _| (x.abs() < 7.0).then(|| o.erf(x))),
    Function {
        name: "rsqrt",
        second: Second::Unused,
        single: |x, _| single::power::rsqrt(x),
        double: |x, _| double::power::rsqrt(x),
        host: |x, _| x.sqrt().recip(),
        exact: |o, x, _| Some(o.combine(Real::div, &real(1.0), &o.sqrt(&real(x)))),
    },
    binary!(arc::atan2, Number, |o, y, x| Some(o.atan2(y, x))),
    binary!(power::hypot, Number, |o, x, y| {
        let [x, y] = [x, y].map(|side| o.combine(Real::mul, &real(side), &real(side)));
        Some(o.sqrt(&o.combine(Real::add, &x, &y)))
    }),
    binary!(log::log, Number, |o, x, base| {
        let (above, below) = (o.of(Real::ln, x), o.of(Real::ln, base));
        (x != 1.0 && base != 1.0).then(|| o.combine(Real::div, &above, &below))
    }),
    binary!(power::powf, Exponent, |o, x, y| o.power(x, y)),
    Function {
        name: "powi",
        second: Second::Exponent,
        single: |x, n| single::power::powi(x, n as i32),
        double: |x, n| double::power::powi(x, n as i32),
        host: |x, n| x.powf((n as i32).into()),
        exact: |o, x, n| o.power(x, (n as i32).into()),
    },
];
