//! The devices that every test runs on.

use std::fmt::Debug;

use kernel_rt::{Device, Error, Panic};

/// Opens every device of this machine. The first is `reference`, which the others are compared with.
///
/// If `KERNEL_TEST_DEVICES` holds names with commas between them, only those follow `reference`.
///
/// # Panics
///
/// If a device fails to open. A missing GPU is tolerated, unless `KERNEL_REQUIRE_GPU=1`.
pub fn devices() -> Vec<Device> {
    let needs_gpu = std::env::var_os("KERNEL_REQUIRE_GPU").is_some_and(|value| value == "1");
    let open = |name| match Device::named(name) {
        Ok(device) => Some(device),
        Err(Error::NoGpu { .. }) if !needs_gpu => None,
        Err(error) => panic!("cannot open `{name}`: {error}"),
    };
    let chosen = std::env::var("KERNEL_TEST_DEVICES");
    let others = (chosen.as_deref()).unwrap_or("cpu,cpu:avx2,cpu:baseline,sim,cuda");
    let names = ["reference"].into_iter().chain(others.split(','));
    names.filter_map(open).collect()
}

/// Runs `test` on each of [`devices`], printing its name first so that a failure shows it.
///
/// # Panics
///
/// If `test` fails, or leaves an error on the device.
#[track_caller]
pub fn on_each_device(mut test: impl FnMut(&Device) -> Result<(), Error>) {
    for device in devices() {
        println!("on {}", device.name());
        if let Err(error) = test(&device).and_then(|()| device.synchronize()) {
            panic!("on {}: {error}", device.name());
        }
    }
}

/// Runs `test` on each of [`devices`], and returns the answer that they agree on.
///
/// # Panics
///
/// If `test` fails, or if an answer differs from that of `reference`.
#[track_caller]
pub fn agreed<T: PartialEq + Debug>(
    mut test: impl FnMut(&Device) -> Result<Vec<T>, Error>,
) -> Vec<T> {
    let mut oracle = None;
    on_each_device(|device| {
        let answer = test(device)?;
        let Some(oracle) = &oracle else {
            oracle = Some(answer);
            return Ok(());
        };
        for (at, (got, want)) in answer.iter().zip(oracle).enumerate() {
            assert_eq!(got, want, "at {at} on {}", device.name());
        }
        assert_eq!(answer.len(), oracle.len());
        Ok(())
    });
    oracle.expect("there is a device")
}

/// Waits for a launch that must panic.
///
/// # Panics
///
/// If it ends in any other way.
#[track_caller]
pub fn panic_of(device: &Device, launched: Result<(), Error>) -> Panic {
    match launched.and_then(|()| device.synchronize()) {
        Err(Error::Panic(panic)) => *panic,
        other => panic!("on {}: expected a panic, got {other:?}", device.name()),
    }
}

/// The simulated driver's library, which cargo builds beside each test and benchmark.
///
/// # Panics
///
/// If the running program cannot be found.
pub fn simulated_driver() -> std::path::PathBuf {
    let program = std::env::current_exe().expect("the program has a path");
    program.with_file_name("libsimulated_cuda.so")
}
