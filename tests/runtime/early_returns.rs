//! Collective operations cover the threads that are still running, in blocks of any size.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

use crate::blocks::{compose, map_of};

/// Choices of the threads that do not return early: all, a prefix, a suffix, one, and seeded sets from dense to sparse.
fn survivors(threads: usize) -> impl Iterator<Item = Vec<u32>> {
    let mut random = fastrand::Rng::with_seed(threads as u64);
    let spans = [
        0..threads,
        0..threads * 5 / 7,
        threads * 4 / 7..threads,
        threads - 1..threads,
    ];
    let spans = spans.map(|span| Vec::from_iter((0..threads).map(|at| span.contains(&at).into())));
    let sets = [2, 3, 40]
        .map(|odds| Vec::from_iter((0..threads).map(|_| (random.u32(..odds) == 0).into())));
    spans.into_iter().chain(sets)
}

/// The running threads in the same group of `size` as `thread`, in a launch of blocks of `block`.
fn group(runs: &[u32], block: usize, size: usize, thread: usize) -> Vec<usize> {
    let key = |at: usize| (at / block, at % block / size);
    Vec::from_iter((0..runs.len()).filter(|&at| runs[at] == 1 && key(at) == key(thread)))
}

fn sample(thread: usize) -> f32 {
    (thread * 37 % 101) as f32 / -7.0 - 1.0
}

fn fold_warp(runs: &[u32], out: &mut [f32; 3], count: &mut u64) {
    if runs[index()] == 0 {
        return;
    }
    let value = sample(index());
    *out = [warp::sum(value), warp::min(value), warp::max(value)];
    *count = warp::sum(1u64 << 40);
}

#[kernel]
fn warps_of_any_block(runs: &[u32], out: &mut [f32; 3], count: &mut u64) {
    fold_warp(runs, out, count);
}

#[kernel(block = 64)]
fn warps_of_64(runs: &[u32], out: &mut [f32; 3], count: &mut u64) {
    fold_warp(runs, out, count);
}

/// Folds halves, leaving out the lanes that have no value.
fn sum_of_halves(lanes: &[usize], block: usize) -> f32 {
    let mut sums = [None; 32];
    for &thread in lanes {
        sums[thread % block % 32] = Some(sample(thread));
    }
    for half in [16, 8, 4, 2, 1] {
        for at in 0..half {
            sums[at] = [sums[at], sums[at + half]]
                .into_iter()
                .flatten()
                .reduce(|a, b| a + b);
        }
    }
    sums[0].unwrap()
}

#[test]
fn warp_reductions_cover_the_running_lanes() {
    on_each_device(|device| {
        for block in [1, 7, 45, 64, 96] {
            for runs in survivors(2 * block) {
                let (mut out, mut count) = (device.zeros(runs.len())?, device.zeros(runs.len())?);
                let (grid, given) = (Grid::new(2, block), device.upload(&runs)?);
                match block {
                    64 => warps_of_64::launch(device, grid, &given, &mut out, &mut count)?,
                    _ => warps_of_any_block::launch(device, grid, &given, &mut out, &mut count)?,
                }
                let (out, count) = (out.to_vec()?, count.to_vec()?);
                for thread in (0..runs.len()).filter(|&at| runs[at] == 1) {
                    let lanes = group(&runs, block, 32, thread);
                    let fold = |combine: fn(f32, f32) -> f32| {
                        lanes.iter().copied().map(sample).reduce(combine).unwrap()
                    };
                    let want = [sum_of_halves(&lanes, block), fold(f32::min), fold(f32::max)];
                    assert_eq!(
                        (out[thread], count[thread] >> 40),
                        (want, lanes.len() as u64),
                        "{thread} of {runs:?}"
                    );
                }
            }
        }
        Ok(())
    });
}

fn fold_block(runs: &[u32], count: usize, out: &mut [[u32; 2]; 4]) {
    if runs[index()] == 0 {
        return;
    }
    let own = map_of(index());
    *out = [
        block::reduce(own, compose),
        block::scan(own, compose),
        block::reduce_first(count, own, compose),
        block::scan_first(count, own, compose),
    ];
}

#[kernel]
fn any_block(runs: &[u32], count: usize, out: &mut [[u32; 2]; 4]) {
    fold_block(runs, count, out);
}

#[kernel(block = 128)]
fn block_of_128(runs: &[u32], count: usize, out: &mut [[u32; 2]; 4]) {
    fold_block(runs, count, out);
}

#[test]
fn block_reductions_and_scans_cover_the_running_threads() {
    on_each_device(|device| {
        for (block, count) in [(1, 1), (20, 11), (100, 70), (128, 33), (160, 200)] {
            for runs in survivors(2 * block) {
                let (grid, given, mut out) = (
                    Grid::new(2, block),
                    device.upload(&runs)?,
                    device.zeros(runs.len())?,
                );
                match block {
                    128 => block_of_128::launch(device, grid, &given, count, &mut out)?,
                    _ => any_block::launch(device, grid, &given, count, &mut out)?,
                }
                let out = out.to_vec()?;
                for thread in (0..runs.len()).filter(|&at| runs[at] == 1) {
                    let (threads, is_first) =
                        (group(&runs, block, block, thread), |at| at % block < count);
                    let total = |wanted: &dyn Fn(usize) -> bool| {
                        let maps = threads.iter().copied().filter(|&at| wanted(at)).map(map_of);
                        maps.reduce(compose).unwrap_or(map_of(thread))
                    };
                    let want = [
                        total(&|_| true),
                        total(&|at| at <= thread),
                        total(&is_first),
                        total(&|at| at <= thread && is_first(thread)),
                    ];
                    assert_eq!(out[thread], want, "{thread} of {runs:?}");
                }
            }
        }
        Ok(())
    });
}

#[kernel(block = 64)]
fn neighbours(n: usize, out: &mut [usize; 3]) {
    if index() < n {
        let me = index();
        *out = [
            warp::shuffle_down(me, 2),
            warp::shuffle_xor(me, 8),
            warp::shuffle(me, 31),
        ];
    }
}

#[test]
fn a_shuffle_from_an_ended_lane_gives_the_own_value() {
    on_each_device(|device| {
        // The simulator reports this as a fault, because it is usually a mistake.
        if device.name() == "sim" {
            return Ok(());
        }
        let mut out = device.zeros(64)?;
        neighbours::launch(device, 64, 45, &mut out)?;
        assert_eq!(out.to_vec()?[36..38], [[38, 44, 36], [39, 37, 37]]);
        assert_eq!(out.to_vec()?[43], [43, 35, 43]);
        Ok(())
    });
}

#[kernel(block = 128)]
fn nobody_leaves(x: &[f32], iterations: u32, out: &mut f32) {
    if block_idx().x * 128 >= x.len() {
        return;
    }
    for _ in 0..iterations {
        let own = if x[index()] > 0.0 {
            x[index()].ln()
        } else {
            *out
        };
        *out = block::reduce(warp::sum(own), f32::max);
    }
    while block::reduce(*out, f32::max) > 1.0 {
        *out /= 2.0;
    }
    if thread_idx().x < 32 {
        while warp::max(*out) < 0.5 {
            *out *= 2.0;
        }
    }
    fence();
}

#[kernel(block = 128)]
fn whole_warps_leave(rows: usize, out: &mut f32) {
    if index() / 32 >= rows {
        return;
    }
    if thread_idx().x >= 64 {
        *out = warp::shuffle_down(*out, 1);
    }
    *out = warp::sum(*out);
}

#[test]
fn only_a_kernel_that_can_lose_a_thread_asks_which_are_running() {
    let votes = |image: &kernel_rt::Image| image.ptx().contains("vote.sync");
    assert!(!votes(nobody_leaves::image()) && !votes(whole_warps_leave::image()));
    assert!(votes(warps_of_64::image()) && votes(block_of_128::image()));
}
