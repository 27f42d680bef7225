//! Runs a case in a kernel on every device, and compares it with rustc's build of the same function.

use std::collections::BTreeSet;

use kernel_rt::{Device, DeviceSlice, Error, Grid, Image};
use kernel_suite::on_each_device;

/// A kernel that calls a case.
pub struct Kernel {
    pub mode: &'static str,
    pub image: &'static Image,
    pub launch: Launch,
}

/// A launch of some shape over inputs and outputs.
type Launch = fn(&Device, Grid, &DeviceSlice<u64>, &mut DeviceSlice<u64>) -> Result<(), Error>;

/// The rows of a launch, and where its outputs start in their buffer. On a GPU the first runs the best
/// version, the second fails every guard, and the third is not aligned for a version with coarsened threads.
const LAUNCHES: [(usize, usize); 3] = [(1, 0), (2, 0), (1, 1)];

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

/// Checks `kernel` against `case`, in each version of its PTX and each native variant that can run here.
pub fn check(case: fn(u64) -> u64, kernel: Kernel) {
    let Kernel {
        mode,
        image,
        launch,
    } = kernel;
    let inputs = inputs();
    let expected: Vec<_> = inputs.iter().map(|&x| case(x)).collect();
    // The likely and exact versions run only if a launch fails a condition that these launches meet.
    let names = image.versions().iter().map(|version| version.name());
    let wanted = BTreeSet::from_iter(names.filter(|name| !["likely", "exact"].contains(name)));
    let mut variants = BTreeSet::new();
    on_each_device(|device| {
        let mut versions = BTreeSet::new();
        for (rows, start) in LAUNCHES {
            let uploaded = device.upload(&[&vec![0; start], &inputs[..]].concat())?;
            let mut outputs = device.zeros(start + inputs.len())?;
            // The blocks are given, or the runtime would join the rows into one.
            let shape = Grid::new([inputs.len() / rows / 64, rows], 64);
            launch(
                device,
                shape,
                &uploaded.slice(start..),
                &mut outputs.slice_mut(start..),
            )?;
            let outputs = outputs.to_vec()?;
            for ((x, got), want) in inputs.iter().zip(&outputs[start..]).zip(&expected) {
                let name = device.name();
                assert_eq!(
                    got, want,
                    "case({x:#x}) on {name}, {mode}, {shape:?} from {start}"
                );
            }
            let Some(version) = device.last_launch() else {
                variants.extend(device.native_variant(image));
                return Ok(());
            };
            versions.insert(version.name());
            if wanted.is_subset(&versions) {
                return Ok(());
            }
        }
        panic!("only {versions:?} of {wanted:?} ran, {mode}")
    });
    if std::env::var_os("KERNEL_TEST_DEVICES").is_none() {
        let runnable = variants.first().map(|&(_, count)| count);
        assert_eq!(
            Some(variants.len()),
            runnable,
            "a native variant did not run, {mode}"
        );
    }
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

            harness::check(cases::$name::case, harness::Kernel {
                mode: "inlined by cost",
                image: by_cost::image(),
                launch: |device, shape, x, out| by_cost::launch(device, shape, x, out),
            });
            harness::check(cases::$name::case, harness::Kernel {
                mode: "always inlined",
                image: inlined::image(),
                launch: |device, shape, x, out| inlined::launch(device, shape, x, out),
            });
        })*
    };
}

pub(crate) use cases;
