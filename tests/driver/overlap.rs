//! What the runtime does not wait for, and what it asks the driver. The simulated driver does only the
//! work that something waits for, so the work that is left shows what could have overlapped.

use kernel_rt::prelude::*;

use crate::{accumulate, ask_driver, isolated, resources};

#[test]
fn shared_reads_and_disjoint_writes_are_independent() {
    isolated(&[], || {
        let device = Device::open()?;
        let (first, second) = (device.new_stream()?, device.new_stream()?);
        let (x, mut y) = (device.upload(&[1; 4])?, device.upload(&[0; 8])?);
        let (mut low, mut high) = y.split_at_mut(4);
        accumulate::launch(&first, 4, &x, &mut low)?;
        accumulate::launch(&second, 4, &x, &mut high)?;
        assert_eq!(resources().queued, 2);
        assert_eq!((high.to_vec()?, resources().queued), (vec![1; 4], 1));
        device.synchronize()?;
        assert_eq!(resources().queued, 0);
        Ok(())
    });
}

#[test]
fn a_chunk_of_a_pipeline_waits_for_no_later_chunk() {
    isolated(&[], || {
        let device = Device::open()?;
        let (inward, outward) = (device.new_stream()?, device.new_stream()?);
        let (mut x, mut y) = (device.upload(&[0; 12])?, device.upload(&[1; 12])?);
        let mut host = device.pinned(12)?;
        host.slice_mut(..)?.fill(5);
        for chunk in [0..4, 4..8, 8..12] {
            inward.copy_to_device(&host, chunk.clone(), &mut x.slice_mut(chunk))?;
        }
        for chunk in [0..4, 4..8, 8..12] {
            let mut y = y.slice_mut(chunk.clone());
            accumulate::launch(&device, 4, &x.slice(chunk.clone()), &mut y)?;
            outward.copy_to_host(&y, &mut host, chunk)?;
        }
        assert_eq!(resources().queued, 9);
        assert_eq!((host.slice(..4)?, resources().queued), (&[6; 4][..], 6));
        assert_eq!(host.slice(..)?, [6; 12]);
        Ok(())
    });
}

#[test]
fn a_wait_for_an_event_does_not_wait_for_later_launches() {
    isolated(&[], || {
        let device = Device::open()?;
        let other = device.new_stream()?;
        let [x, mut y, mut z, mut unrelated] = [1, 0, 0, 0].map(|n| device.upload(&[n]).unwrap());
        accumulate::launch(&device, 1, &x, &mut y)?;
        let written = device.record()?;
        accumulate::launch(&device, 1, &x, &mut unrelated)?;
        other.wait(&written)?;
        accumulate::launch(&other, 1, &y, &mut z)?;
        other.synchronize()?;
        assert_eq!((resources().queued, z.to_vec()?), (1, vec![1]));
        Ok(())
    });
}

#[kernel]
fn count_in_scratch(out: &mut u32) {
    *out += with_scratch(3, |words: &mut [u32]| {
        words[index() % 3] += 1;
        words.iter().sum::<u32>()
    });
}

#[test]
fn each_stream_has_its_own_scratch_memory_and_does_not_wait_for_it() {
    isolated(&[], || {
        let device = Device::open()?;
        let streams = [device.new_stream()?, device.new_stream()?];
        let (mut out, before) = (device.upload(&[0; 2])?, resources());
        for launch in 0..6 {
            let at = launch % 2;
            count_in_scratch::launch(&streams[at], 1, &mut out.slice_mut(at..=at))?;
        }
        assert_eq!(
            (resources().queued, resources().allocations),
            (12, before.allocations + 2)
        );
        assert_eq!(out.to_vec()?, [3, 3]);
        Ok(())
    });
}

#[kernel]
fn block_size(size: &mut usize) {
    *size = block_dim().x;
}

#[test]
fn blocks_follow_occupancy_and_leave_no_multiprocessor_idle() {
    // Five blocks of 128 fill such a multiprocessor, and two of 256 do not.
    isolated(&[("RESIDENT_THREADS", "640")], || {
        let device = Device::open()?;
        assert_eq!(device.info().multiprocessors, 4);
        for (threads, block) in [(10_001, 128), (201, 64), (99, 32), (3, 4)] {
            let ramp = Vec::from_iter(0..threads as u32);
            let mut y = device.zeros(threads)?;
            accumulate::launch(&device, threads, &device.upload(&ramp)?, &mut y)?;
            assert_eq!((resources().last_block, y.to_vec()?), ([block, 1, 1], ramp));
        }
        // This kernel reads its block size, so it gets the same size on every GPU.
        let mut sizes = device.zeros(300)?;
        block_size::launch(&device, 300, &mut sizes)?;
        assert_eq!(sizes.to_vec()?, [256; 300]);
        Ok(())
    });
}

#[test]
fn two_gpus_alternate_and_leave_the_threads_context_alone() {
    isolated(&[], || {
        let [first, second] = ["cuda:0", "cuda:1"].map(|name| Device::named(name).unwrap());
        let (x, mut y, mut z) = (first.upload(&[4])?, first.zeros(1)?, second.zeros(1)?);
        let mut sum = second.upload(&[1])?;
        accumulate::launch(&first, 1, &x, &mut y)?;
        second.copy(&y, &mut z)?;
        accumulate::launch(&second, 1, &z, &mut sum)?;
        assert_eq!((sum.to_vec()?, resources().contexts), (vec![5], 2));
        // SAFETY: its result is a handle.
        assert_eq!(unsafe { ask_driver::<usize>("cuCtxGetCurrent") }, 0);
        Ok(())
    });
}
