//! Threads panic if they reach different warp operations or barriers, but not merely because they could.

use kernel_rt::prelude::*;
use kernel_rt::{Buffer, Error, FaultKind};
use kernel_suite::{on_each_device, panic_of};

#[kernel(block = 64)]
fn before_a_sum(choice: &[u32], x: &mut u32) {
    let mut mine = 0;
    if choice[index()] == 1 {
        mine = warp::shuffle_xor(*x, 1);
    }
    *x = warp::sum(mine);
}

#[kernel(block = 64)]
fn before_a_barrier(choice: &[u32], x: &mut u32) {
    if choice[index()] == 1 {
        *x = warp::sum(*x);
    }
    sync_threads();
}

#[kernel]
fn in_both_arms(choice: &[u32], x: &mut u32) {
    *x = match choice[index()] {
        1 => warp::sum(*x),
        _ => warp::sum(0),
    };
}

#[kernel(block = 64)]
fn in_uneven_loops(choice: &[u32], x: &mut u32) {
    for _ in 0..choice[index()] {
        *x = warp::sum(*x);
    }
    sync_warp();
}

#[kernel(block = 64)]
fn after_a_vote_on_atomics(choice: &[Slot<u32>], x: &mut u32) {
    if choice[index()].load() == 1 {
        *x = warp::ballot(true).count_ones();
    }
    assert!(warp::all(true));
}

#[inline(never)]
fn total(x: u32) -> u32 {
    warp::sum(x)
}

#[kernel(block = 64)]
fn through_one_helper(choice: &[u32], x: &mut u32) {
    if choice[index()] == 1 {
        *x = total(*x);
    }
    total(0);
}

#[kernel(block = 64)]
fn in_different_iterations(choice: &[u32], iterations: u32, x: &mut u32) {
    for iteration in 0..iterations {
        if choice[index()] == iteration {
            *x = warp::sum(*x);
        }
    }
}

type Launch = fn(&Device, &mut Buffer<u32>, &mut Buffer<u32>) -> Result<(), Error>;

#[test]
fn divergent_lanes_panic_and_whole_warps_do_not() {
    let launches: [Launch; 7] = [
        |device, choice, x| before_a_sum::launch(device, 64, choice, x),
        |device, choice, x| before_a_barrier::launch(device, 64, choice, x),
        |device, choice, x| in_both_arms::launch(device, Grid::new(1, 64), choice, x),
        |device, choice, x| in_uneven_loops::launch(device, 64, choice, x),
        |device, choice, x| after_a_vote_on_atomics::launch(device, 64, choice, x),
        |device, choice, x| through_one_helper::launch(device, 64, choice, x),
        |device, choice, x| in_different_iterations::launch(device, 64, choice, 2, x),
    ];
    on_each_device(|device| {
        let first = |count| device.upload(&Vec::from_iter((0..64).map(|at| u32::from(at < count))));
        for (number, launch) in launches.iter().enumerate() {
            let mut x = device.upload(&[1; 64])?;
            launch(device, &mut first(32)?, &mut x)?;
            assert_eq!(x.to_vec()?[..32], [32; 32], "kernel {number}");
            // `reference` tells calls apart only by their place in the source, so it misses the last two kernels.
            if device.name() != "reference" || number < 5 {
                let panic = panic_of(device, launch(device, &mut first(48)?, &mut x));
                assert!(
                    panic.message.starts_with("only some lanes of a warp"),
                    "{panic}"
                );
                assert!(panic.file == file!() && panic.thread.x >= 32, "{panic}");
            }
        }
        Ok(())
    });
}

#[kernel(block = 64)]
fn some_warps_reduce(warps: usize, x: &mut u32) {
    if warp::any(index() < 32 * warps) {
        *x = block::reduce(*x, |a, b| a + b);
    }
    *x = block::scan(*x, |a, b| a + b);
}

#[test]
fn warps_at_different_barriers_panic() {
    on_each_device(|device| {
        let mut x = device.upload(&[1; 64])?;
        some_warps_reduce::launch(device, 64, 2, &mut x)?;
        assert_eq!(x.to_vec()?[..2], [64, 128]);
        let launched = some_warps_reduce::launch(device, 64, 1, &mut x);
        match device.name() {
            "reference" => launched?,
            "sim" => assert!(
                matches!(launched, Err(Error::Fault(fault)) if fault.kind == FaultKind::MismatchedBarrier)
            ),
            _ => assert!(
                panic_of(device, launched)
                    .message
                    .starts_with("only some threads of a block")
            ),
        }
        Ok(())
    });
}

#[kernel(block = 2)]
fn divergent_barrier(choice: &[f32], out: &[Slot<f32>]) {
    let sum = Simd::<f32, 32>::splat(choice[index()]).reduce_sum();
    if sum > 0.0 {
        sync_threads();
    }
    out[index()].set(sum);
    sync_threads();
}

#[test]
fn explicit_simd_threads_at_different_barriers_fail() {
    on_each_device(|device| {
        let mut out = device.zeros(2)?;
        divergent_barrier::launch(device, 2, &device.upload(&[1.0; 2])?, &mut out)?;
        assert_eq!(out.to_vec()?, [32.0; 2]);
        let launched = divergent_barrier::launch(device, 2, &device.upload(&[1.0, 0.0])?, &mut out);
        let outcome = launched.and_then(|()| device.synchronize());
        assert_eq!(
            outcome.is_err_and(|error| error.to_string().contains("barrier")),
            device.name() != "reference"
        );
        Ok(())
    });
}

/// Each lane reads one address under a lock, and sees another number there.
#[kernel(block = 32)]
fn take_tickets(cells: &[Slot<u32>], out: &mut u32) {
    while cells[0].swap(1) == 1 {}
    fence();
    let ticket = cells[1].get();
    cells[1].set(ticket + 1);
    fence();
    cells[0].store(0);
    if ticket < 5 {
        *out = warp::sum(1);
    }
}

#[test]
fn a_value_read_under_a_lock_may_differ_between_lanes() {
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        take_tickets::launch(device, 32, &mut device.zeros(2)?, &mut out)?;
        assert_eq!(out.to_vec()?.iter().sum::<u32>(), 25);
        Ok(())
    });
}

#[kernel(block = 32)]
fn on_the_sign_of_a_total(x: f64, out: &mut u32) {
    if warp::sum(x * index() as f64).is_sign_negative() {
        *out = warp::ballot(true);
    }
    sync_warp();
}

#[test]
fn a_gpu_checks_a_branch_on_an_f64_total_whose_nans_may_differ() {
    assert!(on_the_sign_of_a_total::image().properties().may_panic);
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        on_the_sign_of_a_total::launch(device, 32, -1.0, &mut out)?;
        assert_eq!(out.to_vec()?, [u32::MAX; 32]);
        Ok(())
    });
}

#[kernel(block = 64)]
fn last_steps(iterations: u32, x: &mut [u32; 2]) {
    x[0] = warp::sum(1);
    for _ in 0..iterations {
        if warp::lane() < 8 {
            x[1] += warp::shuffle_xor(warp::lane() as u32, 7);
        }
    }
}

#[kernel(block = 32)]
fn on_the_way_out_of_a_loop(keys: &[u32], found: &mut u32) {
    for (at, &key) in keys.iter().enumerate() {
        if key == warp::lane() as u32 / 2 {
            *found = warp::sum(at as u32);
            return;
        }
    }
}

#[test]
fn a_warp_operation_may_be_the_last_step_of_some_lanes() {
    on_each_device(|device| {
        let (mut x, mut found) = (device.zeros(64)?, device.zeros(32)?);
        last_steps::launch(device, 64, 3, &mut x)?;
        assert_eq!(x.to_vec()?[38..41], [[32, 3], [32, 0], [32, 0]]);
        on_the_way_out_of_a_loop::launch(device, 32, &device.upload(&[1, 99, 0])?, &mut found)?;
        assert_eq!(found.to_vec()?[..5], [4, 4, 4, 4, 0]);
        Ok(())
    });
}
