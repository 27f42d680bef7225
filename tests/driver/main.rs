//! The `cuda` device on the simulated driver, which counts its resources and can be made to fail.
//!
//! Each test runs in a process of its own, with its own driver.

#![cfg(target_os = "linux")]

mod failures;
mod leaks;
mod overlap;
mod stack;

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::{child_argument, run_in_child, simulated_driver};
use simulated_cuda::Resources;

#[kernel]
fn accumulate(x: &[u32], y: &mut u32) {
    *y += x[index()];
}

/// Runs `test` in a new process, whose simulated driver has these settings.
fn isolated(settings: &[(&str, &str)], test: impl FnOnce() -> Result<(), Error>) {
    if child_argument().is_some() {
        return test().unwrap();
    }
    let settings = (settings.iter()).map(|(name, value)| (format!("SIMULATED_CUDA_{name}"), value));
    let [out, errors] = run_in_child("", |child| {
        // `LD_PRELOAD` cannot hold a path with a space, so the library is named apart from its folder.
        let driver = simulated_driver();
        child.env("LD_LIBRARY_PATH", driver.parent().unwrap());
        child.env("LD_PRELOAD", driver.file_name().unwrap());
        child.envs(settings);
        child
            .env_remove("CUDA_VISIBLE_DEVICES")
            .env_remove("KERNEL_DEVICE");
    });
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
    // SAFETY: the library is already loaded, and the caller guarantees the function's type.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1").unwrap();
        let call = driver.get::<unsafe extern "C" fn(*mut T) -> u32>(function.as_bytes());
        assert_eq!(call.unwrap()(&mut result), 0);
    }
    result
}

fn resources() -> Resources {
    // SAFETY: this function writes a `Resources`.
    unsafe { ask_driver("simulatedCudaResources") }
}
