//! rustc's build on all cores, which is what `cpu` runs on a target with no native back end.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::{child_argument, panic_of, run_in_child};

const HOST_THREADS: usize = 4;

/// Runs `test` in a pool of its own, so that neither this machine nor other tests limit its threads.
fn on_host_threads(test: impl FnOnce(&Device) -> Result<(), Error> + Send) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(HOST_THREADS);
    let run = || test(&Device::named("cpu:rustc")?);
    pool.build().unwrap().install(run).unwrap();
}

/// Records the host thread, and then waits a while for `wanted` different ones to have come.
fn meet_host_threads(key: u32, wanted: usize) -> u32 {
    static SEEN: Mutex<Option<HashSet<(u32, ThreadId)>>> = Mutex::new(None);
    let start = Instant::now();
    loop {
        let mut seen = SEEN.lock().unwrap();
        let all = seen.get_or_insert_default();
        all.insert((key, thread::current().id()));
        let count = all.iter().filter(|entry| entry.0 == key).count();
        if count >= wanted || start.elapsed() > Duration::from_secs(10) {
            return count as u32;
        }
        drop(seen);
        thread::sleep(Duration::from_millis(1));
    }
}

/// The kernel compiler cannot compile the original, and rustc's build ignores overlays.
mod compiled {
    #[kernel_rt::overlay(super::meet_host_threads)]
    fn meet_host_threads(_: u32, _: usize) -> u32 {
        0
    }
}

#[kernel(block = 1, unsafe(overlays = compiled))]
fn count_host_threads(key: u32, wanted: usize, out: &mut u32) {
    *out = meet_host_threads(key, wanted);
}

#[kernel(block = 1, unsafe(overlays = compiled))]
fn count_with_a_mut_slice(key: u32, out: &mut [u32]) {
    out[index()] = meet_host_threads(key, 1);
}

#[test]
fn blocks_run_on_every_thread_of_the_pool_and_the_device_says_so() {
    on_host_threads(|device| {
        assert_eq!(device.description(), "rustc's build on 4 threads");
        let mut out = device.zeros(16)?;
        count_host_threads::launch(device, 16, 0, HOST_THREADS, &mut out)?;
        assert_eq!(out.to_vec()?, [HOST_THREADS as u32; 16]);
        Ok(())
    });
}

#[test]
fn reference_and_kernels_with_a_mut_slice_stay_on_one_thread() {
    const BLOCKS: usize = 20_000;
    on_host_threads(|device| {
        let mut out = device.zeros(BLOCKS)?;
        // SAFETY: each thread writes only its own element.
        unsafe { count_with_a_mut_slice::launch(device, BLOCKS, 1, &mut out)? };
        assert!(out.to_vec()? == [1; BLOCKS]);

        let reference = Device::named("reference")?;
        let mut out = reference.zeros(BLOCKS)?;
        count_host_threads::launch(&reference, BLOCKS, 2, 1, &mut out)?;
        assert!(out.to_vec()? == [1; BLOCKS]);
        Ok(())
    });
}

#[test]
fn cpu_claims_native_code_exactly_when_kernels_have_it() {
    let cpu = Device::named("cpu").unwrap();
    assert_eq!(
        cpu.description().starts_with("native code"),
        cpu.native_variant(tally::image()).is_some()
    );
}

/// Uses shared memory, a barrier, a warp operation, scratch memory and contended atomics.
#[kernel(block = 64)]
fn tally(totals: &[Slot<u64>]) {
    let tile = shared::<u64, 64>();
    tile[thread_idx().x].set(index() as u64);
    sync_threads();
    let theirs = with_scratch(1, |own: &mut [u64]| {
        own[0] += tile[63 - thread_idx().x].get();
        own[0]
    });
    for _ in 0..20 {
        totals[0].fetch_add(theirs);
    }
    totals[1].fetch_max(theirs);
    totals[2].fetch_add(warp::sum(1));
}

#[test]
fn atomics_and_barriers_give_exact_answers() {
    on_host_threads(|device| {
        let (n, mut totals) = (64 * 500, device.zeros(3)?);
        tally::launch(device, n as usize, &mut totals)?;
        assert_eq!(totals.to_vec()?, [20 * n * (n - 1) / 2, n - 1, 32 * n]);
        Ok(())
    });
}

/// Each block waits for the next, so all must be resident at once. Block `failing` panics instead.
#[kernel(block = 8)]
fn wait_for_later_blocks(failing: usize, ready: &[Slot<u32>]) {
    let own = block_idx().x;
    assert!(own != failing, "block {own} failed");
    let next = ready.get(own + 1);
    while next.is_some_and(|next| next.load() == 0) {}
    sync_threads();
    ready[own].store(next.map_or(0, Slot::load) + 1);
}

#[test]
fn blocks_wait_for_later_ones_until_a_panic() {
    on_host_threads(|device| {
        let mut ready = device.zeros(40)?;
        wait_for_later_blocks::launch(device, 8 * 40, usize::MAX, &mut ready)?;
        assert_eq!(ready.to_vec()?, Vec::from_iter((1..=40).rev()));

        let launched = wait_for_later_blocks::launch(device, 8 * 40, 30, &mut device.zeros(40)?);
        assert_eq!(panic_of(device, launched).message, "block 30 failed");
        Ok(())
    });
}

/// The first thread to fail in order is the last to get there in time.
#[kernel(block = 4)]
fn fail_from(first: usize, out: &mut usize) {
    if index() == first {
        *out = (0..200_000).fold(0, |sum: usize, n| sum.wrapping_mul(31) ^ n);
    }
    assert!(index() < first);
}

#[test]
fn the_panic_of_the_earliest_block_is_reported() {
    on_host_threads(|device| {
        for first in [0, 7, 1001] {
            let launched = fail_from::launch(device, 4000, first, &mut device.zeros(4000)?);
            assert_eq!(panic_of(device, launched).thread.x, first);
        }
        Ok(())
    });
}

#[kernel(block = 1)]
fn print_a_space(out: &mut u32) {
    print!(" ");
    *out = (0..20_000).fold(0, |sum: u32, n| sum.wrapping_mul(31) ^ n) | 1;
}

#[test]
fn a_kernel_prints_while_its_caller_holds_the_lock() {
    // The test harness's capture would bypass the lock.
    if child_argument().is_none() {
        run_in_child("", |_| {});
        return;
    }
    on_host_threads(|device| {
        let (_locked, mut out) = (std::io::stdout().lock(), device.zeros(500)?);
        print_a_space::launch(device, 500, &mut out)?;
        assert!(out.to_vec()?.iter().all(|&x| x != 0));
        Ok(())
    });
}

/// rustc's debug build copies the array into each adapter.
fn sum_in_large_frames() -> usize {
    let items = [index() as u32; 50_000]
        .into_iter()
        .rev()
        .skip(1)
        .take(49_000);
    let items = items.filter(|x| x % 2 == 1).enumerate();
    items
        .map(|(i, x)| x as usize + i / 49_000)
        .fold(0, usize::wrapping_add)
}

#[kernel(block = 1)]
fn large_frames(out: &mut usize) {
    *out = sum_in_large_frames();
}

#[kernel(block = 2)]
fn large_frames_and_a_barrier(out: &mut usize) {
    let sums = shared::<usize, 2>();
    sums[thread_idx().x].set(sum_in_large_frames());
    sync_threads();
    *out = sums[1 - thread_idx().x].get();
}

#[test]
fn a_kernel_may_need_more_stack_than_the_pools_threads_have() {
    on_host_threads(|device| {
        let mut out = device.zeros(4)?;
        large_frames::launch(device, 4, &mut out)?;
        assert_eq!(out.to_vec()?, [0, 49_000, 0, 147_000]);
        large_frames_and_a_barrier::launch(device, 4, &mut out)?;
        assert_eq!(out.to_vec()?, [49_000, 0, 147_000, 0]);
        Ok(())
    });
}

#[kernel(block = 1)]
fn shared_address(out: &mut usize) {
    *out = shared::<u64, 1000>().as_ptr().addr();
}

#[test]
fn a_new_host_thread_reuses_the_shared_memory_of_one_that_has_ended() {
    // Other tests' threads would take and leave arrays too.
    if child_argument().is_none() {
        run_in_child("", |_| {});
        return;
    }
    let address = || -> Result<Vec<usize>, Error> {
        let device = Device::named("reference")?;
        let mut out = device.zeros(1)?;
        shared_address::launch(&device, 1, &mut out)?;
        out.to_vec()
    };
    let on_a_new_thread = || thread::spawn(address).join().unwrap().unwrap();
    assert_eq!(on_a_new_thread(), on_a_new_thread());
}
