//! Explicit SIMD, from source to result, on every device.

mod effects;
mod operations;
mod panics;
mod properties;
mod shapes;
mod values;

use std::fmt::Debug;

use kernel_rt::{Device, Error};

/// Runs `test` on every device, and gives the answer of `reference`, which all must share.
#[track_caller]
fn agreed<T: PartialEq + Debug>(mut test: impl FnMut(&Device) -> Result<Vec<T>, Error>) -> Vec<T> {
    let mut oracle = None;
    kernel_suite::on_each_device(|device| {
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

#[test]
#[ignore = "needs ptxas"]
fn ptxas_accepts_every_kernel() {
    kernel_suite::assert_ptxas_accepts_every_kernel(40);
}
