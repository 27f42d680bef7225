//! `kernel_rt::fast` gives what `fast_math` does, within the errors that the language reference states.

use kernel_rt::fast;
use kernel_rt::prelude::*;
use kernel_suite::{count_opcodes, on_each_device};

#[kernel]
fn singles(pairs: &[[f32; 2]], out: &mut [f32; 15]) {
    let [x, y] = pairs[index()];
    *out = [
        fast::exp(y),
        fast::exp2(y),
        fast::ln(x),
        fast::log2(x),
        fast::log10(x),
        fast::sin(y),
        fast::cos(y),
        fast::sin_cos(x).1,
        fast::tan(y * 0.25),
        fast::tanh(y),
        fast::powf(x, y),
        fast::div(y, x),
        fast::recip(x),
        fast::sqrt(x),
        fast::rsqrt(x),
    ];
}

fn single_methods([x, y]: [f32; 2]) -> [f32; 15] {
    [
        y.exp(),
        y.exp2(),
        x.ln(),
        x.log2(),
        x.log10(),
        y.sin(),
        y.cos(),
        x.sin_cos().1,
        (y * 0.25).tan(),
        y.tanh(),
        x.powf(y),
        y / x,
        x.recip(),
        x.sqrt(),
        x.rsqrt(),
    ]
}

#[kernel(fast_math)]
fn singles_by_option(pairs: &[[f32; 2]], out: &mut [f32; 15]) {
    *out = single_methods(pairs[index()]);
}

#[test]
fn single_precision() {
    for opcode in [
        "ex2.approx",
        "lg2.approx",
        "sin.approx",
        "rcp.approx",
        "rsqrt.approx",
    ] {
        assert!(count_opcodes(singles::image(), opcode) > 0, "no {opcode}");
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let pairs = Vec::from_iter((0..256).map(|_| [0.1 + 3.0 * rng.f32(), 6.0 * rng.f32() - 3.0]));
    on_each_device(|device| {
        let uploaded = device.upload(&pairs)?;
        let (mut by_call, mut by_option) = (device.zeros(256)?, device.zeros(256)?);
        singles::launch(device, 256, &uploaded, &mut by_call)?;
        singles_by_option::launch(device, 256, &uploaded, &mut by_option)?;
        assert_eq!(by_call.to_vec()?, by_option.to_vec()?);
        for (&pair, got) in pairs.iter().zip(by_call.to_vec()?) {
            for (got, want) in got.into_iter().zip(single_methods(pair)) {
                let is_close = (got - want).abs() <= 4e-6 * want.abs().max(1.0);
                assert!(is_close, "{got}, not {want}, at {pair:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn tanh_keeps_its_relative_error_near_zero() {
    #[kernel]
    fn tanh(x: &mut f32) {
        *x = fast::tanh(*x);
    }

    let magnitudes = (-480..120).map(|i| (i as f32 / 16.0).exp2());
    let x = Vec::from_iter(magnitudes.chain([0.0, f32::INFINITY]).flat_map(|x| [x, -x]));
    on_each_device(|device| {
        let mut values = device.upload(&x)?;
        tanh::launch(device, x.len(), &mut values)?;
        for (x, got) in x.iter().zip(values.to_vec()?) {
            let allowed = (x.tanh().abs() * 1e-4).min(1e-6);
            assert!((got - x.tanh()).abs() <= allowed, "{got} at {x}");
        }
        Ok(())
    });
}

#[kernel]
fn doubles(pairs: &[[f64; 2]], out: &mut [f64; 4]) {
    let [x, y] = pairs[index()];
    *out = [
        fast::div(y, x),
        fast::recip(x),
        fast::sqrt(x),
        fast::rsqrt(x),
    ];
}

fn double_methods([x, y]: [f64; 2]) -> [f64; 4] {
    [y / x, x.recip(), x.sqrt(), x.rsqrt()]
}

#[kernel(fast_math)]
fn doubles_by_option(pairs: &[[f64; 2]], out: &mut [f64; 4]) {
    *out = double_methods(pairs[index()]);
}

/// Calls `check` with each pair and its results from both kernels.
fn check_doubles(pairs: &[[f64; 2]], check: impl Fn([f64; 2], [f64; 4])) {
    on_each_device(|device| {
        let (uploaded, mut out) = (device.upload(pairs)?, device.zeros(pairs.len())?);
        doubles::launch(device, pairs.len(), &uploaded, &mut out)?;
        let by_call = out.to_vec()?;
        doubles_by_option::launch(device, pairs.len(), &uploaded, &mut out)?;
        for (&pair, got) in pairs.iter().cycle().zip([by_call, out.to_vec()?].concat()) {
            check(pair, got);
        }
        Ok(())
    });
}

#[test]
fn double_precision_needs_no_exact_division_or_root() {
    for image in [doubles::image(), doubles_by_option::image()] {
        for opcode in ["div.", "rcp.rn", "sqrt."] {
            assert_eq!(count_opcodes(image, opcode), 0, "{opcode}");
        }
    }
}

#[test]
fn double_precision_errors() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut number = || (1.0 + rng.f64()) * 2f64.powi(rng.i32(-480..480));
    let pairs = Vec::from_iter((0..20_000).map(|_| [number(), -number()]));
    check_doubles(&pairs, |[x, y], got @ [quotient, inverse, root, rsqrt]| {
        // Each exact residual, divided by its derivative, is the result's distance from the truth.
        let product = x * rsqrt;
        let rsqrt_residual = x.mul_add(rsqrt, -product) * rsqrt + product.mul_add(rsqrt, -1.0);
        let distances = [
            quotient.mul_add(x, -y) / x,
            inverse.mul_add(x, -1.0) / x,
            root.mul_add(root, -x) / (2.0 * root),
            rsqrt_residual * rsqrt / 2.0,
        ];
        for ((result, distance), ulps) in got.into_iter().zip(distances).zip([1.0, 1.0, 1.0, 2.0]) {
            let ulp = result.abs().next_up() - result.abs();
            assert!(distance.abs() <= ulps * ulp, "{got:?} at {x:e}, {y:e}");
        }
    });
}

#[test]
fn double_precision_exact_and_special_results() {
    let values = [0.0, 0.25, 1.0, 9.0, 49.0, 441.0, f64::INFINITY, f64::NAN].map(|x| [x, -x]);
    let values = values.as_flattened();
    let pairs = Vec::from_iter(
        values
            .iter()
            .flat_map(|&x| values.iter().map(move |&y| [x, y])),
    );
    check_doubles(&pairs, |pair, got| {
        for (got, want) in got.into_iter().zip(double_methods(pair)) {
            let is_exact = f64::from(want as f32) == want;
            assert_eq!(got.is_nan(), want.is_nan(), "{pair:?}");
            assert!(
                !is_exact || got.to_bits() == want.to_bits(),
                "{got}, not {want}, at {pair:?}"
            );
        }
    });
}
