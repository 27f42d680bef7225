//! A thread may wait for any other that a GPU would run beside it, and a panic ends the wait.

use kernel_rt::prelude::*;
use kernel_suite::{on_each_device, panic_of};

#[inline(never)]
fn wait_for(flag: &Slot<u32>) -> u32 {
    loop {
        match flag.load() {
            0 => {}
            value => return value,
        }
    }
}

#[kernel]
fn chain(ready: &[Slot<u32>]) {
    let before = ready.get(index() + 1).map_or(0, wait_for);
    ready[index()].store(before + 1);
}

#[test]
fn each_thread_waits_for_the_next() {
    on_each_device(|device| {
        for (blocks, block) in [(1, 64), (5, 8)] {
            let mut ready = device.zeros(blocks * block)?;
            chain::launch(device, Grid::new(blocks, block), &mut ready)?;
            assert_eq!(ready.to_vec()?[0] as usize, blocks * block);
        }
        Ok(())
    });
}

/// The first and last lanes increment a counter alternately while the rest wait at a vote.
#[kernel(block = 64)]
fn alternate(counter: &[Slot<u32>], total: &mut u32) {
    if index() == 0 || index() == 63 {
        for iteration in 0..3 {
            let expected = 2 * iteration + u32::from(index() == 0);
            while counter[0].compare_exchange(expected, expected + 1).is_err() {}
        }
    }
    let lanes = warp::sum(1);
    sync_threads();
    *total = lanes + counter[0].load();
}

#[test]
fn warps_and_blocks_wait_for_a_thread_that_spins() {
    on_each_device(|device| {
        let mut total = device.zeros(64)?;
        alternate::launch(device, 64, &mut device.zeros(1)?, &mut total)?;
        assert_eq!(total.to_vec()?, [38; 64]);
        Ok(())
    });
}

#[kernel(block = 32)]
fn barrier_across_blocks(arrived: &[Slot<u32>], out: &mut u32) {
    let own = &shared::<u32, 1>()[0];
    if thread_idx().x == 0 {
        own.set(block_idx().x as u32);
        arrived[0].fetch_add(1);
        while arrived[0].load() < grid_dim().x as u32 {}
    }
    sync_threads();
    *out = own.get();
}

#[test]
fn blocks_that_wait_for_each_other_keep_their_shared_memory() {
    on_each_device(|device| {
        let mut out = device.zeros(20 * 32)?;
        barrier_across_blocks::launch(device, 20 * 32, &mut device.zeros(1)?, &mut out)?;
        assert_eq!(
            out.to_vec()?,
            Vec::from_iter((0..20 * 32).map(|at| at / 32))
        );
        Ok(())
    });
}

#[kernel]
fn append(lock: &[Slot<u32>], len: &[Slot<u32>], list: &[Slot<u32>]) {
    while lock[0].compare_exchange(0, 1).is_err() {}
    fence();
    let at = len[0].get();
    list[at as usize].set(index() as u32);
    len[0].set(at + 1);
    fence();
    lock[0].store(0);
}

fn wait_at_depth(depth: u32, flag: &Slot<u32>) -> u32 {
    match depth {
        0 => wait_for(flag),
        _ => wait_at_depth(depth - 1, flag) ^ wait_at_depth(depth - 1, flag),
    }
}

#[kernel(block = 1)]
fn wait_in_recursion(depth: u32, flags: &[Slot<u32>], out: &mut u32) {
    match index() {
        0 => flags[1].store(1),
        _ => *out = wait_at_depth(depth, &flags[0]),
    }
}

#[kernel(block = 64)]
fn wait_with_barriers(x: &[u32]) {
    let done = &shared::<u32, 1>()[0];
    if index() == 0 {
        done.set(0);
    }
    loop {
        sync_threads();
        if index() == 0 {
            done.set(x[1]);
        }
        sync_threads();
        if done.get() != 0 {
            break;
        }
    }
}

#[kernel(block = 2)]
fn run_until_aborted(abort: &[Slot<u32>]) {
    if index() == 1 {
        return abort[0].store(1);
    }
    for _ in 0..u64::MAX {
        assert!(abort[0].load() == 0, "aborted");
    }
}

#[test]
fn a_counted_loop_may_wait_for_a_reason_to_panic() {
    on_each_device(|device| {
        let launched = run_until_aborted::launch(device, 2, &mut device.zeros(1)?);
        assert_eq!(panic_of(device, launched).message, "aborted");
        Ok(())
    });
}

#[test]
fn a_panic_ends_the_threads_that_wait() {
    on_each_device(|device| {
        let zeros = |len| device.zeros::<u32>(len);
        let room = if device.name() == "cpu" { 200_000 } else { 40 };
        let is_out_of_bounds = |launched| {
            panic_of(device, launched)
                .message
                .starts_with("index out of bounds")
        };
        assert!(is_out_of_bounds(append::launch(
            device,
            2 * room,
            &mut zeros(1)?,
            &mut zeros(1)?,
            &mut zeros(room)?
        )));
        assert!(is_out_of_bounds(wait_in_recursion::launch(
            device,
            8,
            2,
            &mut zeros(1)?,
            &mut zeros(8)?
        )));
        assert!(is_out_of_bounds(wait_with_barriers::launch(
            device,
            64,
            &zeros(1)?
        )));
        Ok(())
    });
}

#[kernel(block = 64)]
fn counted(x: &[u32], counter: &[Slot<u32>], out: &[Slot<u32>]) {
    for &value in x {
        out[counter[0].fetch_add(1) as usize].set(value);
        sync_threads();
    }
}

#[kernel]
fn raise(x: &[f32], most: &[Slot<f32>]) {
    let mut old = most[0].load();
    while old < x[index()] {
        match most[0].compare_exchange(old, x[index()]) {
            Ok(_) => break,
            Err(found) => old = found,
        }
    }
}

/// It looks like a retry, but makes its own swap fail until the flag is set.
#[kernel(block = 2)]
fn spoil_own_swap(cells: &[Slot<u32>]) {
    let (count, flag) = (&cells[0], &cells[1]);
    if index() == 1 {
        return flag.store(1);
    }
    loop {
        let old = count.load();
        count.fetch_add(1 - flag.load());
        if count.compare_exchange(old, 0).is_ok() {
            break;
        }
    }
}

#[test]
fn a_retry_that_writes_may_wait() {
    on_each_device(|device| {
        let mut cells = device.zeros(2)?;
        spoil_own_swap::launch(device, 2, &mut cells)?;
        assert_eq!(cells.to_vec()?, [0, 1]);
        Ok(())
    });
}

#[test]
fn only_a_loop_that_may_wait_looks_for_a_panic() {
    assert!(!counted::image().ptx().contains("nanosleep"));
    assert!(!raise::image().ptx().contains("nanosleep"));
    assert!(append::image().ptx().contains("nanosleep"));
}
