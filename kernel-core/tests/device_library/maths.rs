//! A sample of the error table in docs/reference/language.md.

use crate::accuracy::{self, FUNCTIONS, Function, SPECIAL, Worst};
use crate::math::{double, single};

fn check(measure: impl Fn(&Function) -> Worst) {
    let failures: Vec<_> = FUNCTIONS
        .iter()
        .map(|function| (function, measure(function)))
        .filter(|(function, worst)| worst.ulps > if function.name == "powf" { 4.0 } else { 2.0 })
        .map(|(function, worst)| format!("{}: {worst:?}", function.name))
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn single_precision_sample() {
    check(|function| accuracy::sample_single(function, 20_000));
}

#[test]
fn single_precision_sweep() {
    check(|function| accuracy::sweep_single(function, 200_003));
}

#[test]
fn double_precision_sample() {
    check(|function| accuracy::sample_double(function, 40));
}

/// Where the host gives a zero, an infinity or a NaN for special arguments, so must we, with the same sign.
#[test]
fn special_values() {
    let values = || SPECIAL.into_iter().flat_map(|x| [x, -x]);
    for function in FUNCTIONS {
        for (x, y) in values().flat_map(|x| values().map(move |y| (x, y))) {
            let (narrow_x, narrow_y) = (x as f32, y as f32);
            let single = (
                (function.single)(narrow_x, narrow_y) as f64,
                (function.host)(narrow_x.into(), narrow_y.into()) as f32 as f64,
            );
            let double = ((function.double)(x, y), function.exact_double(x, y));
            for (ours, expected) in [single, double] {
                let agrees = match expected {
                    _ if expected.is_nan() => ours.is_nan(),
                    _ if expected == 0.0 || expected.is_infinite() => {
                        ours.to_bits() == expected.to_bits()
                    }
                    _ => (ours - expected).abs() <= 1e-6 * expected.abs() + f64::from_bits(1),
                };
                assert!(
                    agrees,
                    "{}({x:e}, {y:e}) is {ours:e}, not {expected:e}",
                    function.name
                );
            }
        }
    }
}

/// The angles that come closest to a multiple of π/2 lose the most bits in reduction.
#[test]
fn hardest_angles() {
    let multiples = (1..30).map(|n| f64::from(3 << n >> 1 | 1) * std::f64::consts::FRAC_PI_2);
    let angles = multiples.chain([
        6381956970095103.0 * 2f64.powi(797),
        16367173.0 * 2f64.powi(72),
    ]);
    for x in angles {
        for function in FUNCTIONS
            .iter()
            .filter(|f| ["sin", "cos", "tan"].contains(&f.name))
        {
            assert!(
                function.double_error(x, 0.0) <= 2.0,
                "{}({x:e})",
                function.name
            );
            assert!(
                function.single_error(x as f32, 0.0) <= 2.0,
                "{}({x:e})",
                function.name
            );
        }
    }
}

#[test]
fn whole_results_are_exact() {
    for n in -126..=127 {
        let x = 2f32.powi(n);
        assert_eq!(
            (single::exp::exp2(n as f32), single::log::log2(x)),
            (x, n as f32)
        );
        assert_eq!(
            (double::exp::exp2(n.into()), double::log::log2(x.into())),
            (x.into(), n.into())
        );
        assert_eq!(
            (
                single::power::powf(2.0, n as f32),
                double::power::powf(2.0, n.into())
            ),
            (x, x.into())
        );
    }
    for n in -74..=63 {
        let (x, root) = (4f64.powi(n), 0.5f64.powi(n));
        assert_eq!(single::power::rsqrt(x as f32), root as f32);
        assert_eq!(double::power::rsqrt(x), root);
    }
    for n in 0..=10 {
        assert_eq!(single::log::log10(10f64.powi(n) as f32), n as f32);
        assert_eq!(double::log::log10(100f64.powi(n)), f64::from(2 * n));
    }
    for n in 1..=255u16 {
        let (x, y) = (f32::from(n), f64::from(n));
        assert_eq!(
            (
                single::power::cbrt(x * x * x),
                double::power::cbrt(y * y * y)
            ),
            (x, y)
        );
        assert_eq!(
            (single::power::powf(x, 2.0), double::power::powf(y, 3.0)),
            (x * x, y * y * y)
        );
    }
}
