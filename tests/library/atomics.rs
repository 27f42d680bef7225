//! std's atomics between threads, in each memory. `sim` checks that they order what they should.

use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicU8, AtomicU32, AtomicU64};

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

const THREADS: usize = 128;

/// Each even byte is a counter. Each odd one belongs to one thread, which writes it plainly.
#[kernel(block = 64)]
fn count(bytes: *mut u8, shorts: *mut i16, words: *mut u32, long: *mut u64) {
    let i = index();
    // SAFETY: the buffers have 7, 3, 2 and 1 elements.
    unsafe {
        if let 1 | 3 | 5 = i {
            *bytes.add(i) = i as u8;
        }
        AtomicU8::from_ptr(bytes.add(i % 4 * 2)).fetch_add(i as u8, Relaxed);
        AtomicI16::from_ptr(shorts).fetch_sub(i as i16, AcqRel);
        AtomicI16::from_ptr(shorts.add(1)).fetch_min(100 - i as i16, Relaxed);
        AtomicI16::from_ptr(shorts.add(2)).fetch_nand(-1, Relaxed);
        AtomicU32::from_ptr(words).fetch_max(i as u32, Release);
        AtomicU32::from_ptr(words.add(1)).update(Relaxed, Relaxed, |old| old.wrapping_mul(3) + 2);
        AtomicU64::from_ptr(long).fetch_add(1 << (i % 40), Relaxed);
    }
}

#[test]
fn no_update_is_lost_and_no_neighbour_is_disturbed() {
    on_each_device(|device| {
        let (mut bytes, mut shorts) = (device.zeros(7)?, device.upload(&[0, 0, 5])?);
        let (mut words, mut long) = (device.zeros(2)?, device.zeros(1)?);
        // SAFETY: the lengths are those that the kernel expects.
        unsafe {
            count::launch(
                device,
                THREADS,
                &mut bytes,
                &mut shorts,
                &mut words,
                &mut long,
            )?
        };
        let sum = |first| (first..THREADS).step_by(4).sum::<usize>() as u8;
        assert_eq!(bytes.to_vec()?, [sum(0), 1, sum(1), 3, sum(2), 5, sum(3)]);
        assert_eq!(
            shorts.to_vec()?,
            [-(0..THREADS as i16).sum::<i16>(), -27, 5]
        );
        assert_eq!(
            words.to_vec()?,
            [127, 3u32.wrapping_pow(THREADS as u32) - 1]
        );
        assert_eq!(
            long.to_vec()?,
            [(0..THREADS).map(|i| 1 << (i % 40)).sum::<u64>()]
        );
        Ok(())
    });
}

/// Not inlined, so it cannot know which memory it is given.
#[inline(never)]
fn bump(byte: &AtomicU8, word: &AtomicU32) {
    word.fetch_add(2, Relaxed);
    byte.store(byte.fetch_or(0, Relaxed) | 1, Relaxed);
}

#[kernel(block = 32)]
fn in_each_memory(global: *mut u32, out: &mut [u32; 4]) {
    let tile = shared::<u32, 2>();
    if thread_idx().x < 2 {
        tile[thread_idx().x].set(0);
    }
    sync_threads();
    let mut local = [0, 0];
    let memories = [global, tile.as_ptr() as *mut u32, local.as_mut_ptr()];
    for iteration in 0..3 {
        let start = memories[(index() + iteration) % 3];
        // SAFETY: each has two words, and nothing else uses them until the barrier.
        unsafe {
            bump(
                AtomicU8::from_ptr(start.cast::<u8>().add(1)),
                AtomicU32::from_ptr(start.add(1)),
            )
        };
    }
    sync_threads();
    *out = [tile[0].get(), tile[1].get(), local[0], local[1]];
}

#[test]
fn one_function_serves_buffers_shared_memory_and_locals() {
    on_each_device(|device| {
        let (mut global, mut out) = (device.zeros(2)?, device.zeros(64)?);
        // SAFETY: the buffer has two words.
        unsafe { in_each_memory::launch(device, 64, &mut global, &mut out)? };
        assert_eq!(global.to_vec()?, [256, 128]);
        assert_eq!(out.to_vec()?, [[256, 64, 256, 2]; 64]);
        Ok(())
    });
}

/// On a GPU each of its threads is a warp, whose lanes have their own copies of the locals.
#[kernel]
fn with_vectors(global: *mut u8, out: &mut u32) {
    let word = AtomicU32::new(Simd::<u32, 64>::splat(*out).reduce_sum());
    // SAFETY: the buffer has one byte.
    let byte = unsafe { AtomicU8::from_ptr(global) };
    bump(&AtomicU8::new(0), &word);
    byte.fetch_add(3, AcqRel);
    *out = word.into_inner();
}

#[test]
fn a_thread_of_an_explicit_simd_kernel_updates_once() {
    on_each_device(|device| {
        let (mut global, mut out) = (device.zeros(1)?, device.upload(&[1, 2, 3])?);
        // SAFETY: the buffer has one byte.
        unsafe { with_vectors::launch(device, 3, &mut global, &mut out)? };
        assert_eq!(
            (global.to_vec()?, out.to_vec()?),
            (vec![9], vec![66, 130, 194])
        );
        Ok(())
    });
}

#[kernel(block = 32)]
fn locked(lock: *mut u8, total: *mut u32, is_ordered: bool) {
    let order = |order: Ordering| if is_ordered { order } else { Relaxed };
    // SAFETY: the byte is zero, and the lock protects the total.
    unsafe {
        let lock = AtomicBool::from_ptr(lock.cast());
        while lock.swap(true, order(Acquire)) {}
        *total += 1;
        lock.store(false, order(Release));
    }
}

#[test]
fn a_lock_orders_plain_accesses_unless_it_is_relaxed() {
    let total = |device: &Device, is_ordered| {
        let (mut lock, mut total) = (device.zeros(1)?, device.zeros(1)?);
        // SAFETY: both start as zero, and only the simulator runs the race.
        unsafe { locked::launch(device, 64, &mut lock, &mut total, is_ordered)? };
        total.to_vec()
    };
    on_each_device(|device| {
        assert_eq!(total(device, true)?, [64]);
        Ok(())
    });
    let error = total(&Device::named("sim").unwrap(), false)
        .unwrap_err()
        .to_string();
    assert!(error.contains("data race"), "{error}");
}
