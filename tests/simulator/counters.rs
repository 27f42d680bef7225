//! The counters show what a change of layout does.

use kernel_rt::Error;
use kernel_rt::prelude::*;

use crate::sim;

#[kernel(block = 32)]
fn gather(stride: usize, x: &[f32], out: &mut f32) {
    *out = x[index() * stride];
}

#[test]
fn a_stride_costs_sectors() -> Result<(), Error> {
    let device = sim();
    assert_eq!(device.counters(), None);
    let (x, mut out) = (device.zeros(512)?, device.zeros(64)?);
    for (stride, sectors) in [(1, 8), (2, 16), (8, 64)] {
        gather::launch(&device, 64, stride, &x, &mut out)?;
        let counters = device.counters().unwrap();
        assert_eq!(
            (counters.global_load_sectors, counters.global_store_sectors),
            (sectors, 8)
        );
        assert_eq!(
            counters.thread_instructions,
            32 * counters.warp_instructions
        );
    }
    assert_eq!(Device::named("cpu")?.counters(), None);
    Ok(())
}

#[kernel(block = 32)]
fn column(width: usize, out: &mut u32) {
    let (tile, me) = (shared::<u32, { 32 * 33 }>(), thread_idx().x);
    tile[me * width].set(me as u32);
    sync_threads();
    *out = tile[(31 - me) * width].get();
}

#[test]
fn padding_a_tile_removes_its_bank_conflicts() -> Result<(), Error> {
    let device = sim();
    let mut out = device.zeros(32)?;
    for (width, conflicts) in [(32, 2 * 31), (33, 0)] {
        column::launch(&device, 32, width, &mut out)?;
        assert_eq!(device.counters().unwrap().shared_bank_conflicts, conflicts);
    }
    Ok(())
}
