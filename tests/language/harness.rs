//! Runs a case in a kernel on every device, and compares it with rustc's build of the same function.

use kernel_rt::{Buffer, Device, Error};
use kernel_suite::on_each_device;

/// A kernel's launch over inputs and outputs.
pub type Launch = fn(&Device, &Buffer<u64>, &mut Buffer<u64>) -> Result<(), Error>;

/// Small numbers, powers of two and their neighbours, special floats in both halves, and random words.
fn inputs() -> Vec<u64> {
    let mut inputs: Vec<u64> = (0..24).chain([u64::MAX, u64::MAX - 1]).collect();
    for bit in [5, 6, 7, 8, 15, 16, 23, 24, 31, 32, 33, 52, 53, 62, 63] {
        inputs.extend([(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
    }
    let singles = [
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
        -0.0,
        1e-40,
        1.0,
        f32::MAX,
    ];
    for bits in singles.map(|value| u64::from(value.to_bits())) {
        inputs.extend([bits, bits << 32, bits << 32 | bits]);
    }
    inputs.extend(
        [
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
            1e-310,
            1.0,
            -2.5,
        ]
        .map(f64::to_bits),
    );
    let mut random = fastrand::Rng::with_seed(1);
    inputs.resize_with(256, || random.u64(..));
    inputs
}

/// Checks each of `launches` against `case`.
pub fn check(case: fn(u64) -> u64, launches: &[(&str, Launch)]) {
    let inputs = inputs();
    let expected: Vec<_> = inputs.iter().map(|&x| case(x)).collect();
    on_each_device(|device| {
        let uploaded = device.upload(&inputs)?;
        for (mode, launch) in launches {
            let mut outputs = device.zeros(inputs.len())?;
            launch(device, &uploaded, &mut outputs)?;
            for ((x, got), want) in inputs.iter().zip(outputs.to_vec()?).zip(&expected) {
                assert_eq!(got, *want, "case({x:#x}) on {}, {mode}", device.name());
            }
        }
        Ok(())
    });
}

/// Mounts `cases/<name>.rs` for each name, with a test of it in both inlining modes.
macro_rules! cases {
    ($($name:ident)*) => {
        #[allow(clippy::all, reason = "some cases are odd on purpose")]
        mod cases {
            $(pub mod $name;)*
        }

        const MOUNTED: &[&str] = &[$(stringify!($name)),*];

        $(#[test]
        fn $name() {
            use kernel_rt::prelude::{index, kernel};

            #[kernel]
            fn by_cost(x: &[u64], out: &mut u64) {
                *out = cases::$name::case(x[index()]);
            }

            #[kernel(always_inline)]
            fn inlined(x: &[u64], out: &mut u64) {
                *out = cases::$name::case(x[index()]);
            }

            harness::check(cases::$name::case, &[
                ("inlined by cost", |device, x, out| by_cost::launch(device, x.len(), x, out)),
                ("always inlined", |device, x, out| inlined::launch(device, x.len(), x, out)),
            ]);
        })*
    };
}

pub(crate) use cases;
