//! The `cuda` device on the simulated driver, which can be counted in and made to fail.
//!
//! Each test runs in a process of its own, with its own driver.

#![cfg(target_os = "linux")]

mod failures;
mod leaks;
mod overlap;
mod stack;

use std::process::Command;

use kernel_rt::Error;
use kernel_rt::prelude::*;
use simulated_cuda::Resources;

#[kernel]
fn accumulate(x: &[u32], y: &mut u32) {
    *y += x[index()];
}

/// Runs `test` in a new process, whose simulated driver has these settings.
fn isolated(settings: &[(&str, &str)], test: impl FnOnce() -> Result<(), Error>) {
    const IS_CHILD: &str = "KERNEL_TEST_IS_ISOLATED";
    if std::env::var_os(IS_CHILD).is_some() {
        return test().unwrap();
    }
    let thread = std::thread::current();
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap()])
        .env(IS_CHILD, "1")
        .env("LD_PRELOAD", kernel_suite::simulated_driver())
        .env_remove("CUDA_VISIBLE_DEVICES")
        .env_remove("KERNEL_DEVICE")
        .envs((settings.iter()).map(|(name, value)| (format!("SIMULATED_CUDA_{name}"), value)))
        .output()
        .unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(
        out.contains("ok. 1 passed") && errors.is_empty(),
        "{out}{errors}"
    );
}

/// Calls a function of the driver that writes one result.
///
/// # Safety
///
/// `T` must be the type of that result.
unsafe fn ask_driver<T: Default>(function: &str) -> T {
    let mut result = T::default();
    // SAFETY: the library is already loaded; the rest is the caller's promise.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1").unwrap();
        let call = driver.get::<unsafe extern "C" fn(*mut T) -> u32>(function.as_bytes());
        assert_eq!(call.unwrap()(&mut result), 0);
    }
    result
}

fn resources() -> Resources {
    // SAFETY: that is its result.
    unsafe { ask_driver("simulatedCudaResources") }
}
