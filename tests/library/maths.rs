//! The maths functions give the same bits in a kernel as when rustc builds their source.
//! kernel-core's tests measure the accuracy of that build.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

use crate::math::{double, single};

const THREADS: usize = 512;

/// Special values, and then random bits alternating with moderate numbers.
fn arguments(seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut values = vec![
        0.0,
        -0.0,
        1.0,
        -1.0,
        1e-40,
        1e-310,
        1e22,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    values.resize_with(THREADS, || match rng.u8(..4) {
        0 => f64::from_bits(rng.u64(..)),
        1 => f32::from_bits(rng.u32(..)).into(),
        2 => rng.f64() * 2.0 - 1.0,
        _ => rng.f64() * 60.0 - 20.0,
    });
    values
}

macro_rules! same_bits {
    ($test:ident, $T:ident, $format:ident) => {
        same_bits!($test, $T, $format,
            [exp::exp exp::exp2 exp::exp_m1 exp::erf log::ln log::ln_1p log::log2 log::log10 trig::sin trig::cos trig::tan
             arc::asin arc::acos arc::atan power::cbrt power::rsqrt hyperbolic::sinh hyperbolic::cosh hyperbolic::tanh
             hyperbolic::asinh hyperbolic::acosh hyperbolic::atanh]
            [arc::atan2 log::log power::powf power::hypot]);
    };
    ($test:ident, $T:ident, $format:ident, [$($m:ident::$unary:ident)*] [$($n:ident::$binary:ident)*]) => {
        #[test]
        fn $test() {
            // Fusing the user's arithmetic must leave the library's alone.
            #[kernel(always_inline, fma)]
            fn every_function(x: &[$T], y: &[$T], out: &mut [$T; 27]) {
                let (x, y) = (x[index()], y[index()]);
                *out = [$(<$T>::$unary(x),)* $(x.$binary(y),)* x.powi(y as i32)];
            }

            let names = [$(stringify!($unary),)* $(stringify!($binary),)* "powi"];
            let [x, y] = [1, 2].map(|seed| arguments(seed).into_iter().map(|value| value as $T).collect::<Vec<_>>());
            on_each_device(|device| {
                if device.name() == "reference" {
                    return Ok(());
                }
                let mut out = device.zeros(THREADS)?;
                every_function::launch(device, THREADS, &device.upload(&x)?, &device.upload(&y)?, &mut out)?;
                for ((&x, &y), got) in x.iter().zip(&y).zip(out.to_vec()?) {
                    let want = [$($format::$m::$unary(x),)* $($format::$n::$binary(x, y),)* $format::power::powi(x, y as i32)];
                    for ((name, got), want) in names.iter().zip(got).zip(want) {
                        let same = got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan();
                        assert!(same, "{name}({x:e}, {y:e}) is {got:e}, not {want:e}");
                    }
                }
                Ok(())
            });
        }
    };
}

same_bits!(single_precision_bits, f32, single);
same_bits!(double_precision_bits, f64, double);

#[test]
fn the_hosts_rsqrt_has_the_same_bits() {
    for x in arguments(4) {
        let host = ((x as f32).rsqrt(), x.rsqrt());
        let library = (single::power::rsqrt(x as f32), double::power::rsqrt(x));
        assert_eq!(format!("{host:?}"), format!("{library:?}"), "at {x:e}");
    }
}

/// The first four calls are independent. The last needs one of their results, so it cannot share their branch.
#[kernel]
fn neighbours(x: &[f32], out: &mut [f32; 5]) {
    let [a, b] = [x[index()], x[THREADS - 1 - index()]];
    out[0] = a.exp();
    out[1] = (b * 9.0).exp2();
    out[2] = b.ln();
    out[3] = a.rsqrt();
    out[4] = out[1].exp();
}

#[test]
fn neighbouring_calls_share_the_branch_to_their_slow_paths() {
    let ptx = neighbours::image().versions()[0].ptx();
    let fused = ptx.split("bra").map(|code| code.matches("fma.").count());
    // No function has more than twelve.
    assert!(fused.max() > Some(24), "{ptx}");

    let x = Vec::from_iter(arguments(3).into_iter().map(|value| value as f32));
    on_each_device(|device| {
        if device.name() == "reference" {
            return Ok(());
        }
        let mut out = device.zeros(THREADS)?;
        neighbours::launch(device, THREADS, &device.upload(&x)?, &mut out)?;
        for ((&a, &b), got) in x.iter().zip(x.iter().rev()).zip(out.to_vec()?) {
            let power = single::exp::exp2(b * 9.0);
            let want = [
                single::exp::exp(a),
                power,
                single::log::ln(b),
                single::power::rsqrt(a),
                single::exp::exp(power),
            ];
            assert_eq!(format!("{got:?}"), format!("{want:?}"), "at {a:e}, {b:e}");
        }
        Ok(())
    });
}

fn estimated(x: f32) -> [f32; 11] {
    [
        x.exp(),
        x.exp2(),
        x.ln(),
        x.log2(),
        x.log10(),
        x.sin(),
        x.sin_cos().1,
        x.tan(),
        x.powf(2.5),
        (-x).powf(3.0),
        x.rsqrt(),
    ]
}

#[kernel(always_inline, fast_math)]
fn estimate(x: &[f32], out: &mut [f32; 11]) {
    *out = estimated(x[index()]);
}

#[test]
fn fast_math_uses_approximate_instructions() {
    for instruction in [
        "ex2.approx",
        "lg2.approx",
        "sin.approx",
        "cos.approx",
        "sqrt.approx",
    ] {
        assert!(
            estimate::image().ptx().contains(instruction),
            "no {instruction}"
        );
    }
    let x: Vec<_> = (1..=64).map(|i| i as f32 / 50.0).collect();
    on_each_device(|device| {
        let mut out = device.zeros(x.len())?;
        estimate::launch(device, x.len(), &device.upload(&x)?, &mut out)?;
        for (&x, got) in x.iter().zip(out.to_vec()?) {
            for (got, want) in got.into_iter().zip(estimated(x)) {
                assert!(
                    (got - want).abs() <= 1e-5 * want.abs().max(1.0),
                    "{got}, not {want}, at {x}"
                );
            }
        }
        Ok(())
    });
}
