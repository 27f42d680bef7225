//! Shared memory, barriers and atomics, with the cases that other compilers have got wrong.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

const BLOCK: usize = 64;

fn counting(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

/// `counting`, with each block's part reversed.
fn mirrored(len: usize) -> Vec<u32> {
    (0..len).map(|i| (i ^ (BLOCK - 1)) as u32).collect()
}

#[kernel(block = BLOCK)]
fn publish(limit: u32, x: &[u32], out: &mut u32) {
    let (tile, me) = (shared::<u32, BLOCK>(), thread_idx().x);
    assert!(x[index()] < limit, "before the barrier");
    tile[me].set(x[index()]);
    sync_threads();
    *out = tile[BLOCK - 1 - me].get();
    assert!(*out < limit, "after the barrier");
}

#[test]
fn a_value_crosses_a_barrier_between_untaken_panics() {
    assert_eq!(publish::image().properties().shared_bytes, 4 * BLOCK);
    on_each_device(|device| {
        let mut out = device.zeros(192)?;
        publish::launch(device, 192, 192, &device.upload(&counting(192))?, &mut out)?;
        assert_eq!(out.to_vec()?, mirrored(192));
        Ok(())
    });
}

#[kernel(block = BLOCK)]
unsafe fn read_twice(words: *mut u32, out: &mut [u32; 2]) {
    // SAFETY: there is a word for each thread, and barriers separate the reads from the writes.
    unsafe {
        let theirs = words.add(index() ^ 1);
        out[0] = *theirs;
        sync_threads();
        *words.add(index()) += 1000;
        sync_threads();
        out[1] = *theirs;
    }
}

#[test]
fn a_pointer_is_read_again_after_a_barrier() {
    on_each_device(|device| {
        let (mut words, mut out) = (device.upload(&counting(128))?, device.zeros(128)?);
        // SAFETY: there is a word for each thread.
        unsafe { read_twice::launch(device, 128, &mut words, &mut out)? };
        assert_eq!(
            out.to_vec()?,
            Vec::from_iter((0..128).map(|i| [i ^ 1, 1000 + (i ^ 1)]))
        );
        Ok(())
    });
}

#[inline(never)]
fn mirror(value: u32) -> u32 {
    let tile = shared::<u32, BLOCK>();
    tile[thread_idx().x].set(value);
    sync_threads();
    let theirs = tile[BLOCK - 1 - thread_idx().x].get();
    sync_threads();
    theirs
}

/// The same divergent condition is on both sides of a barrier, so jump threading would like to duplicate the barrier.
#[kernel(block = BLOCK)]
fn in_a_match_arm(iterations: u32, out: &mut u32) {
    let odd = index() % 2 == 1;
    let mut value = index() as u32;
    for iteration in 0..iterations {
        match iteration % 3 {
            0 => {
                let sent = if odd { value + 1000 } else { value };
                let got = mirror(sent);
                value = if odd { got } else { got - 1000 };
            }
            1 => value = mirror(value),
            _ => sync_threads(),
        }
    }
    *out = value;
}

#[test]
fn a_barrier_in_a_match_arm_or_helper_stays_one_barrier() {
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        for (iterations, want) in [
            (0, counting(128)),
            (1, mirrored(128)),
            (3, counting(128)),
            (4, mirrored(128)),
        ] {
            in_a_match_arm::launch(device, 128, iterations, &mut out)?;
            assert_eq!(out.to_vec()?, want, "{iterations} iterations");
        }
        Ok(())
    });
}

fn tile_of<T: kernel_rt::bytemuck::Pod>() -> &'static [Slot<T>; BLOCK] {
    shared()
}

#[kernel(block = BLOCK)]
fn separate_arrays(out: &mut [u64; 6]) {
    let (a, b, me) = (shared::<u8, BLOCK>(), shared::<u8, BLOCK>(), thread_idx().x);
    let dynamic = dynamic_shared::<u64>();
    a[me].set(1);
    b[me].set(2);
    tile_of::<u32>()[me].set(3);
    tile_of::<i32>()[me].set(4);
    let last = dynamic.len() - 1;
    dynamic[last - me].set(5);
    sync_threads();
    let other = me ^ 1;
    *out = [
        a[other].get().into(),
        b[other].get().into(),
        tile_of::<u32>()[other].get().into(),
        tile_of::<i32>()[other].get() as u64,
        dynamic[last - other].get(),
        dynamic.len() as u64,
    ];
}

#[test]
fn shared_arrays_never_overlap_and_may_pass_48_kib() {
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        for len in [BLOCK, 7500, BLOCK + 1] {
            separate_arrays::launch(
                device,
                Grid::new(2, BLOCK).shared_bytes(8 * len + 3),
                &mut out,
            )?;
            assert_eq!(out.to_vec()?, [[1, 2, 3, 4, 5, len as u64]; 128]);
        }
        Ok(())
    });
}

#[kernel(block = BLOCK)]
fn leave_early(live: usize, out: &mut u32) {
    let (tile, me) = (shared::<u32, BLOCK>(), thread_idx().x);
    if me >= live {
        return;
    }
    tile[me].set(me as u32);
    sync_threads();
    *out = 1 + tile[live - 1 - me].get();
}

#[test]
fn a_thread_that_has_ended_counts_as_arrived() {
    on_each_device(|device| {
        let mut out = device.zeros(BLOCK)?;
        leave_early::launch(device, BLOCK, 37, &mut out)?;
        assert_eq!(
            out.to_vec()?,
            Vec::from_iter((0..64).map(|i| 37u32.saturating_sub(i)))
        );
        Ok(())
    });
}

#[kernel]
fn atomics(words: &[Slot<u32>], signed: &[Slot<i64>], float: &[Slot<f32>], swapped: &mut u32) {
    let i = index() as u32;
    words[0].fetch_add(i);
    words[1].fetch_max(i << 23);
    words[2].fetch_or(1 << (i % 20));
    words[3].fetch_and(!(1 << (i % 20)));
    words[4].fetch_xor(i.wrapping_mul(0x9e37_79b9));
    *swapped = words[5].swap(i + 1);
    let mut seen = words[6].load();
    while let Err(now) = words[6].compare_exchange(seen, seen + 2) {
        seen = now;
    }
    words[7].store(9);
    signed[0].fetch_min(5 - (i64::from(i) << 32));
    signed[1].fetch_max(-i64::from(i));
    float[0].fetch_add(0.5);
}

#[test]
fn atomics_lose_no_update() {
    const N: u32 = 300;
    on_each_device(|device| {
        let mut words = device.upload(&[0, 0, 0, u32::MAX, 0, 0, 0, 0])?;
        let (mut signed, mut float) = (device.upload(&[0, i64::MIN])?, device.zeros(1)?);
        let mut swapped = device.zeros(N as usize)?;
        atomics::launch(
            device,
            N as usize,
            &mut words,
            &mut signed,
            &mut float,
            &mut swapped,
        )?;
        let (words, mut swapped) = (words.to_vec()?, swapped.to_vec()?);
        let xor = (0..N).fold(0, |all, i| all ^ i.wrapping_mul(0x9e37_79b9));
        assert_eq!(
            words,
            [
                N * (N - 1) / 2,
                (N - 1) << 23,
                0xf_ffff,
                0xfff0_0000,
                xor,
                words[5],
                2 * N,
                9
            ]
        );
        swapped.push(words[5]);
        swapped.sort();
        assert_eq!(swapped, counting(N as usize + 1));
        assert_eq!(
            (signed.to_vec()?, float.to_vec()?),
            (vec![5 - (299 << 32), 0], vec![150.0])
        );
        Ok(())
    });
}

#[kernel]
fn count_under_lock(lock: &[Slot<u32>], count: &[Slot<u64>]) {
    while lock[0].compare_exchange(0, 1).is_err() {}
    fence();
    count[0].set(count[0].get() + 1);
    fence();
    lock[0].store(0);
}

#[test]
fn a_spin_lock_excludes_and_ends() {
    on_each_device(|device| {
        let (mut lock, mut count) = (device.zeros(1)?, device.zeros(1)?);
        count_under_lock::launch(device, Grid::new(4, 40), &mut lock, &mut count)?;
        assert_eq!((lock.to_vec()?, count.to_vec()?), (vec![0], vec![160]));
        Ok(())
    });
}
