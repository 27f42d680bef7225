//! The stack of recursive kernels, which the driver reserves for every thread that the GPU can hold.

use std::hint::black_box;

use kernel_rt::Error;
use kernel_rt::prelude::*;

use crate::isolated;

const H100: [(&str, &str); 2] = [("MULTIPROCESSORS", "132"), ("MEMORY_GIB", "80")];
const GIB: usize = 1 << 30;

/// Each call keeps `N` words until its callee has returned.
fn nest<const N: usize>(depth: u32) -> u32 {
    let words = black_box([depth; N]);
    let below = if depth == 0 { 0 } else { nest::<N>(depth - 1) };
    below.rotate_left(3) ^ words[below as usize % N]
}

#[kernel(instances(<1>, <100>, <1000>, <5000>))]
fn descend<const N: usize>(x: &mut u32) {
    *x = nest::<N>(*x);
}

/// Whether the recursion fitted. If it did not, the device must still be usable.
fn fits<const N: usize>(device: &Device, depth: u32) -> Result<bool, Error>
where
    descend: Instance<(kernel_rt::instance::Const<N>,)>,
{
    let mut x = device.upload(&[depth])?;
    match descend::launch::<N>(device, 1, &mut x).and_then(|()| x.to_vec()) {
        Err(Error::Panic(panic)) => assert!(panic.message.contains("used up the stack"), "{panic}"),
        result => {
            assert_eq!(result?, [nest::<N>(depth)]);
            return Ok(true);
        }
    }
    device.synchronize().map(|()| false)
}

#[test]
fn recursion_takes_a_twentieth_of_the_memory_and_panics_past_that() {
    isolated(&H100, || {
        let device = Device::open()?;
        let before = device.free_memory()?.unwrap();
        assert!(fits::<1>(&device, 60)?);
        let taken = before - device.free_memory()?.unwrap();
        assert!((GIB..=4 * GIB).contains(&taken), "{taken}");

        // A kernel with large frames gets enough stack for 16 calls.
        let depths = (0..60).map(|depth| fits::<100>(&device, depth));
        let depths = depths.collect::<Result<Vec<_>, _>>()?;
        assert!(
            depths[15] && !depths[59] && depths.is_sorted_by(|a, b| a >= b),
            "{depths:?}"
        );

        // The stacks never take more than an eighth of the memory for that.
        assert!(fits::<1000>(&device, 6)? && !fits::<1000>(&device, 15)?);
        assert!(before - device.free_memory()?.unwrap() <= 10 * GIB);
        Ok(())
    });
}

#[test]
fn the_largest_frames_still_recurse_once() {
    isolated(&H100, || {
        let device = Device::open()?;
        assert!(fits::<5000>(&device, 1)? && !fits::<5000>(&device, 2)?);
        Ok(())
    });
}

#[test]
fn a_busy_gpu_keeps_half_of_its_free_memory() {
    isolated(&[("MULTIPROCESSORS", "2"), ("MEMORY_GIB", "1")], || {
        let (device, free) = (Device::open()?, GIB / 8);
        let _hoard = device.zeros::<u8>(device.free_memory()?.unwrap() - free)?;
        assert!(fits::<1000>(&device, 1)?);
        assert!(device.free_memory()?.unwrap() > free / 2 - (1 << 20));
        Ok(())
    });
}

#[test]
fn a_stack_that_cannot_fit_is_an_error() {
    isolated(&[("MULTIPROCESSORS", "132"), ("MEMORY_GIB", "1")], || {
        let device = Device::open()?;
        assert!(matches!(
            fits::<1000>(&device, 1),
            Err(Error::OutOfStackMemory { .. })
        ));
        assert!(fits::<1>(&device, 0)?);
        Ok(())
    });
}

#[test]
fn a_full_gpu_does_not_leave_a_kernel_without_stack() {
    isolated(&[("MULTIPROCESSORS", "1"), ("MEMORY_GIB", "1")], || {
        let device = Device::open()?;
        let hoard = device.zeros::<u8>(device.free_memory()?.unwrap() - (1 << 20))?;
        assert!(matches!(
            fits::<100>(&device, 4),
            Err(Error::OutOfStackMemory { .. })
        ));
        drop(hoard);
        assert!(fits::<100>(&device, 4)?);
        Ok(())
    });
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[kernel]
fn reduce(x: &mut u32) {
    *x = gcd(*x, 1071);
}

#[test]
fn tail_recursion_reserves_nothing() {
    isolated(&H100, || {
        let device = Device::open()?;
        let mut x = device.upload(&[462])?;
        let before = device.free_memory()?;
        reduce::launch(&device, 1, &mut x)?;
        assert_eq!((x.to_vec()?, device.free_memory()?), (vec![21], before));
        Ok(())
    });
}
