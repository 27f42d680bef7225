//! When the driver fails, the error tells the user what to do.

use kernel_rt::Error;
use kernel_rt::prelude::*;

use crate::{accumulate, isolated, resources};

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: Result<T, Error>, parts: &[&str]) {
    let text = outcome.unwrap_err().to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn out_of_memory_frees_what_it_can_and_leaves_the_device_usable() {
    isolated(&[], || {
        let device = Device::open()?;
        let free = device.free_memory()?.unwrap();
        drop(device.temporary::<u8>(1000)?);
        assert_eq!(device.free_memory()?, Some(free - 1000));
        assert_says(
            device.zeros::<u8>(free + 1),
            &[&format!("{} bytes", free + 1), "drop other buffers"],
        );
        assert_eq!(device.free_memory()?, Some(free));
        assert_says(
            device.pinned::<u8>(1 << 40),
            &["cannot pin", "drop other pinned memory"],
        );
        assert_eq!(device.upload(&[7])?.to_vec()?, [7]);
        Ok(())
    });
}

#[test]
fn an_old_driver_is_not_a_reason_to_use_the_cpu() {
    isolated(&[("VERSION", "10020")], || {
        let parts = [
            "is for CUDA 10.2",
            "CUDA 11.0 or later",
            "update NVIDIA's driver",
        ];
        assert_says(Device::open(), &parts);
        assert_says(Device::list(), &parts);
        Ok(())
    });
}

#[kernel(arch = "sm_90")]
fn recent() {}

#[test]
fn a_driver_too_old_for_one_kernel_still_runs_others() {
    isolated(&[("VERSION", "11040")], || {
        let device = Device::open()?;
        let parts = [
            "kernel `recent`",
            "for CUDA 11.4",
            "too old for PTX 7.8",
            "update NVIDIA's driver",
        ];
        assert_says(recent::launch(&device, 1), &parts);
        accumulate::launch(&device, 1, &device.zeros(1)?, &mut device.zeros(1)?)
    });
}

#[test]
fn a_gpu_too_old_for_a_kernel_is_named() {
    isolated(&[], || {
        recent::launch(&Device::named("cuda:0")?, 1)?;
        assert_says(
            recent::launch(&Device::named("cuda:1")?, 1),
            &["needs sm_90", "sm_80"],
        );
        Ok(())
    });
}

#[test]
fn a_failed_load_shows_the_drivers_log() {
    const LOG: &str = "line 7; error: {größe}\nfatal: assembly aborted";
    isolated(&[("PTX_ERROR", LOG)], || {
        let device = Device::open()?;
        let parts = [
            "cuModuleLoadDataEx",
            "kernel `recent`",
            "error 218",
            "KERNEL_DUMP",
            LOG,
        ];
        assert_says(recent::launch(&device, 1), &parts);
        assert_eq!(resources().modules, 0);
        device.synchronize()
    });
}
