//! A thread's scalar effects happen once, in order with its vector operations. `sim` checks for races throughout.

use std::cell::Cell;

use kernel_rt::prelude::*;
use kernel_suite::{agreed, child_argument, run_in_child};

type Words = Simd<u32, 32>;

#[kernel]
fn tickets(counters: &[Slot<u32>], seen: &[Slot<u32>]) {
    let ticket = counters[0].fetch_add(1);
    while let Err(_busy) = counters[1].compare_exchange(0, 1) {}
    fence();
    (Words::load(seen, 0) + Words::iota() * ticket).store(seen, 0);
    counters[2].set(counters[2].get() + 2);
    fence();
    counters[1].store(0);
}

#[test]
fn atomics_happen_once_and_fences_order_vectors() {
    let got = agreed(|device| {
        let (mut counters, mut seen) = (device.zeros(3)?, device.zeros(32)?);
        tickets::launch(device, 10, &mut counters, &mut seen)?;
        Ok([counters.to_vec()?, seen.to_vec()?].concat())
    });
    assert_eq!(got[..6], [10, 0, 20, 0, 45, 90]);
}

/// Its callers pass both their stack and a buffer.
#[inline(never)]
fn bump(place: &mut [u32], by: u32) {
    place[3] += by;
    (Simd::<u32, 4>::load(place, 1) * 2).store_mut(place, 0);
}

#[kernel]
fn hazards(mut own: Chunk<u32>, total: &mut u32) {
    own[5] += 1;
    for iteration in 0..3 {
        let before = Words::load(&own, 0);
        own[iteration] = before.reduce_sum();
        (before + own[31 - iteration]).store_mut(&mut own, 1 + iteration);
    }
    let mut local = [1, 2, 3, 4, own[7]];
    bump(&mut local, 5);
    bump(&mut own, local[2]);
    own.copy_within(0..20, 3);
    *total += local.iter().sum::<u32>() + own[4];
    *total += with_scratch(40, |scratch: &mut [u32]| {
        scratch.fill(2);
        Words::load(&own, 8).store_mut(scratch, 3);
        scratch.iter().sum::<u32>()
    });
}

#[test]
fn scalar_and_vector_accesses_see_each_other() {
    let start: Vec<u32> = (0..5 * 40).collect();
    agreed(|device| {
        let (mut own, mut total) = (device.upload(&start)?, device.upload(&[1; 5])?);
        hazards::launch(device, 5, &mut own, &mut total)?;
        Ok([own.to_vec()?, total.to_vec()?].concat())
    });
}

#[kernel]
fn closures(table: &[u32], calls: &[Slot<u32>], out: &mut [Simd<u32, 40>; 4]) {
    let x = Simd::<u32, 40>::iota() + index() as u32;
    let (mut sum, last) = (0, Cell::new(0));
    let steps = |mut n: u32| {
        let mut counts = [0; 2];
        while n > 1 {
            counts[n as usize % 2] += table[n as usize % table.len()];
            n = if n.is_multiple_of(2) {
                n / 2
            } else {
                3 * n + 1
            };
        }
        counts[0] * 1000 + counts[1]
    };
    let element = &x[3];
    out[0] = x.map(steps) + x.map(|n| if n % 3 == 0 { *element } else { 0 });
    out[1] = x.map(|n| {
        sum += n;
        sum + last.replace(n)
    });
    out[2] = Simd::from_fn(|i| x[39 - i] + (x * i as u32).reduce_max());
    out[3] = x.map(|n| calls[index()].fetch_add(n));
}

#[test]
fn closures_run_as_if_in_order() {
    agreed(|device| {
        let (table, mut calls, mut out) = (
            device.upload(&[1, 2, 3])?,
            device.zeros(2)?,
            device.zeros(2)?,
        );
        closures::launch(device, 2, &table, &mut calls, &mut out)?;
        out.to_vec()
    });
}

#[kernel]
fn exchange(x: &[u32], out: &mut Words) {
    let (tile, flags) = (shared::<u32, 1024>(), dynamic_shared::<u32>());
    let (at, size) = (thread_idx(), block_dim());
    let (own, count) = (at.y * size.x + at.x, size.x * size.y);
    Words::load(x, index()).store(tile, 32 * own);
    flags[own].set(block_idx().y as u32 + 100 * global_idx().x as u32);
    sync_threads();
    let next = (own + 1) % count;
    *out = Words::load(tile, 32 * next).reverse() + flags[next].get();
}

#[test]
fn threads_share_memory_and_wait_in_blocks_that_fit() {
    let x: Vec<u32> = (0..300).collect();
    kernel_suite::on_each_device(|device| {
        let (x, mut out) = (device.upload(&x)?, device.zeros(33)?);
        let error = exchange::launch(device, Grid::new(1, 33), &x, &mut out).unwrap_err();
        assert!(
            error
                .to_string()
                .contains("33 threads, and the limit is 32"),
            "{error}"
        );
        Ok(())
    });
    for (block, threads) in [([3, 2], 6), ([8, 4], 32)] {
        agreed(|device| {
            let (grid, mut out) = (Grid::new([2, 2], block), device.zeros(4 * threads)?);
            exchange::launch(
                device,
                grid.shared_bytes(128),
                &device.upload(&x)?,
                &mut out,
            )?;
            out.to_vec()
        });
    }
}

#[kernel]
fn speak() {
    let numbers = Simd::<u8, 3>::iota() + index() as u8;
    println!("said {numbers:?} {}", numbers.reduce_sum());
}

/// The test harness does not capture what a kernel prints, so this reads the output of a child process.
#[test]
fn a_thread_prints_once() {
    if child_argument().is_some() {
        return kernel_suite::on_each_device(|device| speak::launch(device, 1));
    }
    let [output, _] = run_in_child("", |_| ());
    let count = |text| output.matches(text).count();
    assert_eq!(
        [count("said"), count("said Simd([0, 1, 2]) 3\n")],
        [kernel_suite::devices().len(); 2],
        "{output}"
    );
}

#[kernel]
fn running_sum(x: &[f32], out: &mut f32) {
    let mut sum = 0.0;
    Simd::<f32, 32>::load(x, 0).map(|x| {
        sum += x;
        x
    });
    *out = sum;
}

#[test]
fn a_closures_own_sum_keeps_its_order() {
    let mut x = [1.0f32; 32];
    x[0] = 1e8;
    assert_ne!(
        x.iter().sum::<f32>(),
        Simd::<f32, 32>::load(&x, 0).reduce_sum()
    );
    agreed(|device| {
        let mut out = device.zeros(1)?;
        running_sum::launch(device, 1, &device.upload(&x)?, &mut out)?;
        out.to_vec()
    });
}
