//! Which later writes clear a handled panic from a buffer, so that a job can run again.

use kernel_rt::prelude::*;
use kernel_rt::{Error, View};
use kernel_suite::{on_each_device, panic_of};

use crate::panic_readers::{assert_short, elsewhere, gather, halve, split, write_row};

/// Writes `temporary`, and then reads it.
#[kernel]
fn stage(from: &[u32], mut temporary: Chunk<u32>, to: Option<&mut u32>) {
    temporary.fill(from[index()]);
    if let Some(to) = to {
        set(to, temporary.iter().sum());
    }
}

#[test]
fn a_job_runs_again_on_the_buffers_of_one_that_failed() {
    on_each_device(|device| {
        let (mut temporary, mut middle) = (device.zeros(24)?, device.zeros(8)?);
        let mut run = |inputs| {
            let (from, mut out) = (device.upload(&vec![1; inputs])?, device.zeros(8)?);
            stage::launch(device, 8, &from, &mut temporary, &mut middle)?;
            gather::launch(device, 8, &middle, &mut out)?;
            out.to_vec()
        };
        assert_short(run(5), 5);
        assert_eq!(run(8)?, [3; 8]);
        assert_short(elsewhere(|| run(2)), 2);
        assert_eq!(run(8)?, [3; 8]);
        Ok(())
    });
}

/// The checks of its loops are hoisted, so each loop is entered under a condition of its own.
#[kernel]
fn sweep(n: usize, from: &[u32], mut temporary: Strided<u32>, to: &mut u32) {
    for k in (0..n).rev() {
        temporary[k] = from[index()];
    }
    *to = (0..n).rev().map(|k| temporary[k]).sum();
}

#[test]
fn a_job_of_another_size_can_use_the_temporary_of_one_that_failed() {
    on_each_device(|device| {
        let mut temporary = device.zeros(24)?;
        let mut run = |n, inputs| {
            let (from, mut out) = (device.upload(&vec![1; inputs])?, device.zeros(8)?);
            sweep::launch(device, 8, n, &from, &mut temporary, &mut out)?;
            out.to_vec()
        };
        assert_short(elsewhere(|| run(3, 5)), 5);
        assert_eq!(run(2, 8)?, [2; 8]);
        Ok(())
    });
}

#[kernel(block = 8)]
fn reverse(n: usize, from: &[u32], temporary: &[Slot<u32>], to: &mut u32) {
    let i = index();
    if i < n {
        temporary[i].set(from[i]);
    }
    sync_threads();
    *to = if i < n { temporary[n - 1 - i].get() } else { 0 };
}

#[test]
fn a_temporary_that_only_some_threads_write_does_not_fail_later_jobs() {
    on_each_device(|device| {
        let mut temporary = device.zeros(8)?;
        let mut run = |from: &[u32]| {
            let (from, mut out) = (device.upload(from)?, device.zeros(8)?);
            reverse::launch(device, 8, 3, &from, &mut temporary, &mut out)?;
            out.to_vec()
        };
        assert_short(elsewhere(|| run(&[])), 0);
        assert_eq!(run(&[1, 2, 3])?, [3, 2, 1, 0, 0, 0, 0, 0]);
        Ok(())
    });
}

#[test]
fn jobs_that_share_a_temporary_keep_their_own_panics() {
    on_each_device(|device| {
        let [mut temporary, mut first, mut second] = [8; 3].map(|len| device.zeros(len).unwrap());
        let mut run =
            |inputs, out| stage::launch(device, 8, &device.zeros(inputs)?, &mut temporary, out);
        let (early, late) = (run(5, &mut first), run(2, &mut second));
        assert_short(early.and_then(|()| device.synchronize()), 5);
        assert_short(late.and_then(|()| second.to_vec()), 2);
        Ok(())
    });
}

#[test]
fn memory_that_other_code_writes_loses_a_handled_panic() {
    on_each_device(|device| {
        let (mut bad, mut host) = (device.zeros(8)?, device.pinned(8)?);
        let launched = gather::launch(device, 8, &device.zeros(3)?, &mut bad);
        device.copy_to_host(&bad, &mut host, ..)?;
        panic_of(device, launched);
        host.slice_mut(..)?.fill(4);
        assert_eq!(elsewhere(|| host.slice(..))?, [4; 8]);
        // SAFETY: `bad` has this many elements, and outlives the view.
        let raw = unsafe { View::<u32>::from_raw_parts(device, bad.address(), 8) };
        elsewhere(|| raw.to_vec()).map(drop)
    });
}

#[kernel]
fn fail(from: &[u32], first: &mut u32, pair: &mut [u32; 2]) {
    (*first, *pair) = (from[index()], [1, 2]);
}

#[kernel]
fn set_one_field(pair: &mut [u32; 2]) {
    pair[1] = 5;
}

#[kernel]
fn set_by_each_branch(from: &[u32], pair: &mut [u32; 2]) {
    if index() == 0 {
        *pair = [from[0], 5];
        return;
    }
    pair[1] = 5;
    pair[0] = from[1];
}

#[test]
fn another_kernel_must_write_all_of_a_buffer_to_clear_it() {
    on_each_device(|device| {
        for is_whole in [false, true] {
            let (mut first, mut pairs) = (device.zeros(2)?, device.zeros(2)?);
            let (none, from) = (device.zeros(0)?, device.upload(&[3, 4])?);
            elsewhere(|| drop(fail::launch(device, 2, &none, &mut first, &mut pairs)));
            assert_short(first.to_vec(), 0);
            if is_whole {
                set_by_each_branch::launch(device, 2, &from, &mut pairs)?;
                assert_eq!(pairs.to_vec()?, [[3, 5], [4, 5]]);
            } else {
                set_one_field::launch(device, 2, &mut pairs)?;
                assert_short(pairs.to_vec(), 0);
            }
        }
        Ok(())
    });
}

#[kernel]
fn count(bins: &[Slot<u32>]) {
    bins[index()].fetch_add(1);
}

#[kernel]
fn double(mut run: Chunk<u32>) {
    run.iter_mut().for_each(|x| *x *= 2);
}

#[inline(never)]
fn set(x: &mut u32, to: u32) {
    *x = to;
}

#[inline(never)]
fn bump(x: &mut u32) {
    *x += 1;
}

#[kernel]
fn update_by_call(x: &mut u32) {
    bump(x);
    set(x, *x * 2);
}

#[kernel]
fn ignore(_: &mut u32) {}

#[kernel]
fn set_border(x: &mut u32) {
    if index() == 0 {
        *x = 7;
    }
}

#[kernel]
fn set_first(x: &[Slot<u32>]) {
    x[0].set(7);
}

#[test]
fn an_update_or_partial_write_keeps_a_panic_that_another_buffer_gave() {
    type Update = fn(&Device, &mut Buffer<u32>) -> Result<(), Error>;
    let updates: [Update; 7] = [
        |device, x| halve::launch(device, 8, x),
        |device, x| count::launch(device, 8, x),
        |device, x| double::launch(device, 2, x),
        |device, x| update_by_call::launch(device, 8, x),
        |device, x| ignore::launch(device, 8, x),
        |device, x| set_border::launch(device, 8, x),
        |device, x| set_first::launch(device, 1, x),
    ];
    on_each_device(|device| {
        for update in updates {
            let [from, mut low, mut high] = [1, 8, 8].map(|len| device.zeros(len).unwrap());
            elsewhere(|| drop(split::launch(device, 8, &from, &mut low, &mut high)));
            assert_short(low.to_vec(), 1);
            (0..2).try_for_each(|_| update(device, &mut high))?;
            assert_short(high.to_vec(), 1);
        }
        Ok(())
    });
}

#[kernel]
fn set_one_and_add_to_other(pair: &mut [u32; 2]) {
    pair[0] = 5;
    pair[1] += 5;
}

#[kernel]
fn set_unless_on_gpu(pair: &mut [u32; 2]) {
    *pair = [5, if arch() == 0 { 5 } else { pair[1] + 5 }];
}

#[test]
fn a_whole_write_that_may_use_old_contents_keeps_the_panic() {
    type Update = fn(&Device, &mut Buffer<[u32; 2]>) -> Result<(), Error>;
    let updates: [Update; 2] = [
        |device, pairs| set_one_and_add_to_other::launch(device, 2, pairs),
        |device, pairs| set_unless_on_gpu::launch(device, 2, pairs),
    ];
    on_each_device(|device| {
        for update in updates {
            let (none, mut first, mut pairs) =
                (device.zeros(0)?, device.zeros(2)?, device.zeros(2)?);
            elsewhere(|| drop(fail::launch(device, 2, &none, &mut first, &mut pairs)));
            assert_short(first.to_vec(), 0);
            update(device, &mut pairs)?;
            assert_short(pairs.to_vec(), 0);
        }
        Ok(())
    });
}

#[kernel]
fn sum_in_element(step: usize, from: &[u32], last: &mut u32, sum: &mut u32) {
    if step == 0 {
        *sum = 0;
    }
    *last = from[index()];
    *sum += *last;
}

#[kernel]
fn sum_in_chunk(step: usize, from: &[u32], last: &mut u32, mut sums: Chunk<u32>) {
    if step == 0 {
        sums.fill(0);
    }
    *last = from[index()];
    sums.iter_mut().for_each(|sum| *sum += *last);
}

#[kernel]
fn sum_in_slot(step: usize, from: &[u32], last: &mut u32, sums: &[Slot<u32>]) {
    if step == 0 {
        sums[index()].set(0);
    }
    *last = from[index()];
    sums[index()].set(sums[index()].get() + *last);
}

#[test]
fn a_sum_that_only_the_first_step_resets_keeps_a_later_steps_panic() {
    type Step = fn(&Device, &Buffer<u32>, &mut Buffer<u32>, &mut Buffer<u32>) -> Result<(), Error>;
    let steps: [Step; 3] = [
        |device, from, last, sums| sum_in_element::launch(device, 4, 1, from, last, sums),
        |device, from, last, sums| sum_in_chunk::launch(device, 4, 1, from, last, sums),
        |device, from, last, sums| sum_in_slot::launch(device, 4, 1, from, last, sums),
    ];
    on_each_device(|device| {
        for step in steps {
            let [short, from, mut last, mut sums] = [2, 4, 4, 4].map(|n| device.zeros(n).unwrap());
            elsewhere(|| drop(step(device, &short, &mut last, &mut sums)));
            assert_short(last.to_vec(), 2);
            step(device, &from, &mut last, &mut sums)?;
            assert_short(sums.to_vec(), 2);
        }
        Ok(())
    });
}

#[test]
fn a_launch_with_other_values_does_not_redo_one_that_failed() {
    on_each_device(|device| {
        for next_row in [0, 1] {
            let [short, mut table, mut out] = [2, 8, 8].map(|len| device.zeros(len).unwrap());
            elsewhere(|| drop(write_row::launch(device, 4, 0, &short, &mut table)));
            gather::launch(device, 8, &table, &mut out)?;
            assert_short(out.to_vec(), 2);

            write_row::launch(device, 4, next_row, &device.upload(&[1; 4])?, &mut table)?;
            // A buffer between two kernels is never read, and must not fail every later job.
            gather::launch(device, 8, &table, &mut out)?;
            assert_eq!(out.to_vec()?[next_row * 4..][..4], [1; 4]);
            device.copy(&table, &mut out)?;
            assert_eq!(out.to_vec()?[next_row * 4..][..4], [1; 4]);
            match next_row {
                0 => assert_eq!(table.to_vec()?, [1, 1, 1, 1, 0, 0, 0, 0]),
                _ => assert_short(table.to_vec(), 2),
            }
        }
        Ok(())
    });
}

#[test]
fn a_rerun_clears_the_panics_that_a_wait_passed_over() {
    on_each_device(|device| {
        let (mut first, mut second) = (device.zeros(4)?, device.zeros(4)?);
        let mut run = |inputs| {
            let from = device.upload(&vec![1; inputs])?;
            gather::launch(device, 4, &from, &mut first)?;
            gather::launch(device, 4, &from, &mut second)?;
            device.synchronize()
        };
        assert_short(run(2), 2);
        run(4)?;
        assert_eq!(
            (first.to_vec()?, second.to_vec()?),
            (vec![1; 4], vec![1; 4])
        );
        Ok(())
    });
}
