//! What is special to native code: many cores, large frames and launches that allocate nothing.

use std::sync::{Barrier, Mutex};

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::allocator::{ALLOCATIONS, Counting, LIMIT};
use kernel_suite::on_each_device;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[kernel(block = 32)]
fn swap_neighbours(x: &mut u32) {
    let tile = shared::<u32, 32>();
    tile[thread_idx().x].set(*x + 1);
    sync_threads();
    *x = tile[thread_idx().x ^ 1].get();
}

#[test]
fn a_small_launch_allocates_nothing_once_warm() {
    let device = Device::named("cpu").unwrap();
    let mut x = device.zeros(32).unwrap();
    swap_neighbours::launch(&device, 32, &mut x).unwrap();
    let before = ALLOCATIONS.get();
    for _ in 0..99 {
        swap_neighbours::launch(&device, 32, &mut x).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(x.to_vec().unwrap(), [100; 32]);
}

fn collatz_steps(mut n: u64) -> u32 {
    let mut steps = 0;
    while n > 1 {
        n = if n.is_multiple_of(2) {
            n / 2
        } else {
            3 * n + 1
        };
        steps += 1;
    }
    steps
}

#[kernel]
fn collatz(steps: &mut u32) {
    *steps += collatz_steps(index() as u64);
}

#[test]
fn launches_of_every_size_run_each_thread_once_on_all_cores() {
    let device = Device::named("cpu").unwrap();
    let want = Vec::from_iter((0..50_021).map(collatz_steps));
    for n in [50_021, 1, 63, 65, 50_021, 1000, 4097] {
        let mut steps = device.zeros(n).unwrap();
        collatz::launch(&device, n, &mut steps).unwrap();
        assert!(steps.to_vec().unwrap() == want[..n], "{n} threads");
    }
}

#[kernel]
fn large_frame(at: usize, out: &mut u32) {
    let mut table = [0u32; 50_000];
    table[at + index()] = 7;
    *out = table[at] + table[at + 1];
}

#[test]
fn a_large_frame_gets_a_stack_of_its_own() {
    let launch = || {
        let device = Device::named("cpu")?;
        let mut out = device.zeros(3)?;
        large_frame::launch(&device, 3, 49_000, &mut out)?;
        out.to_vec()
    };
    let thread = std::thread::Builder::new()
        .stack_size(128 * 1024)
        .spawn(launch)
        .unwrap();
    assert_eq!(thread.join().unwrap().unwrap(), [7, 7, 0]);
}

fn fibonacci(n: u32) -> u32 {
    if n < 2 {
        n
    } else {
        fibonacci(n - 1) + fibonacci(n - 2)
    }
}

#[kernel]
fn recursive(out: &mut u32) {
    *out = fibonacci(index() as u32);
}

#[test]
fn recursion_has_the_stack_that_it_needs() {
    on_each_device(|device| {
        let mut out = device.zeros(16)?;
        recursive::launch(device, 16, &mut out)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..16).map(fibonacci)));
        Ok(())
    });
}

#[kernel(block = 32)]
fn share_much(out: &mut u8) {
    let tile = shared::<u8, 200_000>();
    tile[index()].set(1);
    sync_threads();
    *out = tile[index() ^ 1].get();
}

#[test]
fn a_host_with_no_memory_gives_an_error() -> Result<(), Error> {
    let device = Device::named("cpu")?;
    let (large, mut out) = (device.zeros::<u8>(200_000)?, device.zeros(32)?);
    LIMIT.set(100_000);
    let (read, launched) = (large.to_vec(), share_much::launch(&device, 32, &mut out));
    LIMIT.set(usize::MAX);
    assert!(matches!(read, Err(Error::OutOfMemory { bytes: 200_000 })));
    assert!(
        matches!(launched, Err(Error::OutOfMemory { .. })),
        "{launched:?}"
    );
    share_much::launch(&device, 32, &mut out)?;
    assert_eq!(out.to_vec()?, [1; 32]);
    Ok(())
}

#[kernel]
fn stir(iterations: u32, x: &mut u32) {
    for iteration in 0..iterations {
        *x = x.wrapping_mul(31) ^ iteration;
    }
}

/// The pool's other threads wait for the lock, so the launch must neither wait for them nor run their tasks.
#[test]
fn a_launch_may_hold_a_lock_that_all_of_rayon_waits_for() -> Result<(), Error> {
    let device = Device::named("cpu")?;
    let x = Mutex::new(device.zeros(100_000)?);
    let launch = || stir::launch(&device, 100_000, 500, &mut x.lock().unwrap()).unwrap();
    let (pool, all_busy) = (
        rayon::ThreadPoolBuilder::new()
            .num_threads(4)
            .build()
            .unwrap(),
        Barrier::new(4),
    );
    pool.scope(|scope| {
        scope.spawn_broadcast(|scope, _| {
            all_busy.wait();
            (0..4).for_each(|_| scope.spawn(|_| launch()));
            launch();
        })
    });
    let want = (0..20 * 500).fold(0u32, |x, iteration| x.wrapping_mul(31) ^ (iteration % 500));
    assert_eq!(x.lock().unwrap().to_vec()?, [want; 100_000]);
    Ok(())
}
