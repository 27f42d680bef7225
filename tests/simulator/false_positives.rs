//! Correct kernels in which an optimiser might add a read that the source lacks. The simulator must report none.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

#[kernel(block = 32)]
fn conditional_reads(filled: usize, out: &mut [u32; 3]) {
    let (tile, cell, me) = (shared::<u32, 32>(), shared::<u32, 2>(), thread_idx().x);
    if me < filled {
        tile[me].set(me as u32 + 1);
    }
    if me == 0 {
        cell[0].set(7);
    }
    sync_threads();
    if me == 0 {
        cell[0].set(cell[0].get() + filled as u32);
    }
    *out = [
        if me < filled { tile[me].get() } else { 0 },
        if me < filled / 5 { cell[0].get() } else { 0 },
        if filled > 32 { cell[1].get() } else { 0 },
    ];
}

#[test]
fn a_conditional_read_is_not_made_early() {
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        conditional_reads::launch(device, 32, 5, &mut out)?;
        assert_eq!(
            out.to_vec()?[..6],
            [
                [1, 12, 0],
                [2, 0, 0],
                [3, 0, 0],
                [4, 0, 0],
                [5, 0, 0],
                [0; 3]
            ]
        );
        Ok(())
    });
}

#[kernel(block = 32)]
fn owned_total(x: &[u32], out: &mut u32) {
    let total = &shared::<u32, 1>()[0];
    if thread_idx().x == 0 {
        total.set(0);
    }
    for &value in x {
        if value as usize % 32 == thread_idx().x {
            total.set(total.get() + value);
        }
    }
    sync_threads();
    *out = total.get();
}

#[test]
fn a_conditional_update_stays_in_its_loop() {
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        owned_total::launch(device, 32, &device.upload(&[32, 64, 128])?, &mut out)?;
        assert_eq!(out.to_vec()?, [224; 32]);
        Ok(())
    });
}

#[kernel(block = 32)]
fn three_of_four(out: &mut [u32; 2]) {
    let (tile, me) = (shared::<u32, 128>(), thread_idx().x);
    for k in [0, 1, 2] {
        tile[4 * me + k].set(me as u32);
    }
    sync_threads();
    let other = 4 * (31 - me);
    *out = [
        tile[other].get() + tile[other + 1].get(),
        tile[other + 2].get(),
    ];
}

#[test]
fn a_read_is_not_widened_over_a_gap() {
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        three_of_four::launch(device, 32, &mut out)?;
        assert_eq!(out.to_vec()?[0], [62, 31]);
        Ok(())
    });
}

#[kernel]
fn last_three(x: &[f32], out: &mut f32) {
    let [a, b, c] = x[4 * index()..][..3] else {
        return;
    };
    *out = a + b + c;
}

#[test]
fn a_read_is_not_widened_past_a_buffer() {
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        last_three::launch(device, 2, &device.upload(&[1.0; 7])?, &mut out)?;
        assert_eq!(out.to_vec()?, [3.0; 2]);
        Ok(())
    });
}
