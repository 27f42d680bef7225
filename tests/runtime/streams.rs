//! Streams, events, pinned memory and several devices. On the simulated driver, a missing wait gives
//! a wrong answer here.

use std::mem::forget;
use std::time::Duration;

use kernel_rt::prelude::*;
use kernel_rt::{Error, Stream, ViewMut};
use kernel_suite::{devices, on_each_device};

#[kernel]
fn accumulate(x: &[u32], y: &mut u32) {
    *y += x[index()];
}

#[kernel]
fn step(factor: u32, term: u32, x: &mut u32) {
    *x = x.wrapping_mul(factor).wrapping_add(term);
}

fn two_streams(device: &Device) -> Result<[Stream; 2], Error> {
    Ok([device.new_stream()?, device.new_stream()?])
}

#[test]
fn a_stream_can_be_passed_in_place_of_a_device() {
    on_each_device(|device| {
        let stream = device.new_stream()?;
        let (x, mut y) = (stream.upload(&[2; 5])?, device.zeros(5)?);
        accumulate::launch(&stream, 5, &x, &mut y)?;
        accumulate::launch(&std::sync::Arc::new(stream), 5, &x, &mut y)?;
        assert_eq!((y.to_vec()?, x.device()), (vec![4; 5], device));
        Ok(())
    });
}

#[test]
fn a_write_follows_reads_on_other_streams() {
    on_each_device(|device| {
        let [reader, writer] = two_streams(device)?;
        let (mut x, mut y) = (device.upload(&[1; 4])?, reader.zeros(4)?);
        accumulate::launch(&reader, 4, &x, &mut y)?;
        step::launch(&writer, 4, 10, 0, &mut x)?;
        writer.synchronize()?;
        accumulate::launch(&reader, 4, &x, &mut y)?;
        x.copy_from(&[100; 4])?;
        assert_eq!(y.to_vec()?, [11; 4]);
        Ok(())
    });
}

/// The host does each operation at once, on its own copies.
#[test]
fn random_work_on_many_streams_keeps_the_order_of_the_program() {
    const LEN: usize = 200;
    on_each_device(|device| {
        let random = &mut fastrand::Rng::with_seed(9);
        let mut streams = [(); 4].map(|()| device.new_stream().unwrap());
        let (mut a, mut b) = (device.zeros(LEN)?, streams[0].zeros(LEN)?);
        let mut pinned = device.pinned::<u32>(LEN)?;
        let [mut host_a, mut host_b, mut host_pinned] = [[0u32; LEN]; 3];
        for iteration in 0..1500 {
            // Long stretches of narrow ranges and no waits overflow the runtime's records of which stream uses which range.
            let is_quiet = iteration % 500 < 350;
            let (len, value) = (
                random.usize(..if is_quiet { 4 } else { 100 }),
                random.u32(..1000),
            );
            let [p, q] = [(); 2]
                .map(|()| random.usize(..LEN - len))
                .map(|at| at..at + len);
            let (which, other) = (random.usize(..4), random.usize(..4));
            let stream = &streams[which];
            match random.u8(..if is_quiet { 6 } else { 12 }) {
                0 | 1 => {
                    step::launch(stream, len, 3, value, &mut a.slice_mut(p.clone()))?;
                    (host_a[p].iter_mut()).for_each(|x| *x = x.wrapping_mul(3).wrapping_add(value));
                }
                2 => {
                    stream.copy(&a.slice(p.clone()), &mut b.slice_mut(q.clone()))?;
                    host_b[q].copy_from_slice(&host_a[p]);
                }
                3 => {
                    stream.copy_to_host(&b.slice(p.clone()), &mut pinned, q.clone())?;
                    host_pinned[q].copy_from_slice(&host_b[p]);
                }
                4 => {
                    stream.copy_to_device(&pinned, p.clone(), &mut a.slice_mut(q.clone()))?;
                    host_a[q].copy_from_slice(&host_pinned[p]);
                }
                5 => {
                    stream.fill(&mut b.slice_mut(p.clone()), value)?;
                    host_b[p].fill(value);
                }
                6 => assert_eq!(pinned.slice(p.clone())?, &host_pinned[p]),
                7 => {
                    pinned.slice_mut(p.clone())?.fill(value);
                    host_pinned[p].fill(value);
                }
                8 => assert_eq!(a.slice(p.clone()).to_vec()?, host_a[p]),
                9 => stream.wait(&streams[other].record()?)?,
                10 => stream.synchronize()?,
                _ => streams[which] = device.new_stream()?,
            }
        }
        assert_eq!((b.to_vec()?, a.to_vec()?), (host_b.into(), host_a.into()));
        assert_eq!(pinned.slice(..)?, host_pinned);
        Ok(())
    });
}

#[test]
fn memory_outlasts_its_work_whatever_is_dropped_or_forgotten() {
    on_each_device(|device| {
        let [first, second] = two_streams(device)?;
        let (mut x, mut y) = (device.zeros(3)?, device.zeros(3)?);
        let (mut source, mut sink) = (device.pinned(3)?, device.pinned(3)?);
        source.slice_mut(..)?.copy_from_slice(&[1, 2, 3]);
        first.copy_to_device(&source, .., &mut x)?;
        drop(source);
        let mut view = y.slice_mut(..);
        accumulate::launch(&second, 3, &x, &mut view)?;
        forget((view, second.record()?, second));
        drop(x);
        first.copy_to_host(&y, &mut sink, ..)?;
        drop((first, sink));
        assert_eq!(y.to_vec()?, [1, 2, 3]);
        Ok(())
    });
}

fn panic_message<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    match outcome {
        Err(Error::Panic(panic)) => panic.message,
        other => panic!("there was no panic, but {other:?}"),
    }
}

#[test]
fn each_stream_reports_its_own_panic_once() {
    on_each_device(|device| {
        let [first, second] = two_streams(device)?;
        let (x, mut y, mut z) = (device.zeros(2)?, device.zeros(3)?, device.zeros(2)?);
        let one = accumulate::launch(&first, 3, &x, &mut y);
        let two = accumulate::launch(&second, 2, &x.slice(1..), &mut z);
        device.new_stream()?.synchronize()?;
        assert!(panic_message(two.and_then(|()| second.synchronize())).contains("len is 1"));
        second.synchronize()?;
        drop(first);
        device.new_stream()?.synchronize()?;
        assert!(panic_message(one.and_then(|()| device.synchronize())).contains("len is 2"));
        Ok(())
    });
}

#[test]
fn a_result_reports_the_panic_of_any_work_that_led_to_it() {
    on_each_device(|device| {
        let ([first, second], third) = (two_streams(device)?, device.new_stream()?);
        let (short, mut x, mut y) = (device.zeros(1)?, first.zeros(2)?, second.zeros(2)?);
        let mut host = device.pinned(2)?;
        let outcome = accumulate::launch(&first, 2, &short, &mut x).and_then(|()| {
            second.copy(&x, &mut y)?;
            third.copy_to_host(&y, &mut host, ..)?;
            host.slice(..)
        });
        assert!(panic_message(outcome).contains("len is 1"));
        Ok(())
    });
}

#[test]
fn events_mark_and_time_work() {
    on_each_device(|device| {
        let [first, second] = two_streams(device)?;
        let mut x = device.zeros(4096)?;
        let start = first.record()?;
        step::launch(&first, 4096, 1, 1, &mut x)?;
        second.wait(&first.record()?)?;
        let end = second.record()?;
        while !end.is_done()? {}
        assert!(start.is_done()?);
        assert!(end.elapsed_since(&start)? > Duration::ZERO);
        assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
        assert!(device.time(|| step::launch(device, 4096, 1, 1, &mut x))? > Duration::ZERO);

        let stranger = Device::named(device.name())?.record()?;
        first.wait(&stranger)?;
        assert!(matches!(
            end.elapsed_since(&stranger),
            Err(Error::Unsupported { .. })
        ));
        Ok(())
    });
}

#[test]
fn host_threads_with_their_own_streams_share_a_buffer() {
    on_each_device(|device| {
        let (mut table, mut sums) = (device.zeros(50)?, device.zeros(100)?);
        step::launch(device, 50, 0, 3, &mut table)?;
        let work = |mut half: ViewMut<'_, u32>| {
            let stream = device.new_stream()?;
            (0..20).try_for_each(|_| accumulate::launch(&stream, 50, &table, &mut half))
        };
        std::thread::scope(|scope| {
            let threads =
                <[_; 2]>::from(sums.split_at_mut(50)).map(|half| scope.spawn(|| work(half)));
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap())
        })?;
        table.fill(1000)?;
        assert_eq!(sums.to_vec()?, [60; 100]);
        Ok(())
    });
}

#[test]
fn listed_devices_open_and_pass_a_buffer_along() -> Result<(), Error> {
    let listed = Device::list()?;
    let has_gpu = devices().iter().any(|device| device.name() == "cuda");
    assert_eq!(listed[0].name, if has_gpu { "cuda:0" } else { "cpu" });
    let mut passed = Device::named("cpu")?.upload(&[1, 2, 3])?;
    for info in &listed {
        let device = Device::named(&info.name)?;
        assert_eq!(
            (&device.info(), device.description()),
            (info, info.description.clone())
        );
        assert_eq!(info.arch.is_some(), device.raw_handles().is_some());
        assert_eq!(device.free_memory()?.is_some(), info.memory_bytes.is_some());
        assert!(device.free_memory()? <= info.memory_bytes);
        let mut here = device.zeros(3)?;
        device.copy(&passed, &mut here)?;
        let stream = device.new_stream()?;
        step::launch(&stream, 3, 1, 10, &mut here)?;
        passed = here;
    }
    assert_eq!(
        passed.to_vec()?,
        [1, 2, 3].map(|x| x + 10 * listed.len() as u32)
    );
    Ok(())
}

#[test]
fn wrong_copies_are_errors() {
    on_each_device(|device| {
        let other = Device::named(device.name())?;
        let (x, mut y) = (device.zeros::<u8>(2)?, device.zeros(3)?);
        assert_eq!(
            device.copy(&x, &mut y),
            Err(Error::BufferCopyLength { from: 2, to: 3 })
        );
        let wrong_length = device.copy_to_device(&device.pinned(4)?, .., &mut y);
        assert_eq!(wrong_length, Err(Error::CopyLength { host: 4, device: 3 }));
        let call = "copy_to_host";
        assert_eq!(
            device.copy_to_host(&x, &mut other.pinned(2)?, ..),
            Err(Error::ForeignMemory { call })
        );
        assert_eq!(
            other.fill(&mut y, 1),
            Err(Error::ForeignMemory { call: "fill" })
        );
        for len in [usize::MAX, 1 << 58] {
            assert!(matches!(
                device.pinned::<u64>(len),
                Err(Error::OutOfPinnedMemory { .. })
            ));
        }
        assert_eq!(device.pinned::<u64>(0)?.slice(..)?, []);
        Ok(())
    });
}

#[test]
fn words_fill_at_any_address() {
    on_each_device(|device| {
        let mut bytes = device.zeros::<u8>(17)?;
        for start in [0, 1] {
            let loan = device.lend_mut(&mut bytes)?;
            // SAFETY: these are 16 of the lent bytes, used only on the lending stream.
            unsafe { ViewMut::from_raw_parts(device, loan.address() + start, 4) }
                .fill([1u8, 2, 3, 4])?;
        }
        assert_eq!(bytes.to_vec()?[1..], [1, 2, 3, 4].repeat(4));
        Ok(())
    });
}

#[test]
fn a_loan_orders_work_that_the_runtime_cannot_see() {
    on_each_device(|device| {
        let [ours, theirs] = two_streams(device)?;
        let mut x = ours.zeros(4)?;
        step::launch(&ours, 4, 0, 5, &mut x)?;
        let loan = theirs.lend_mut(&mut x)?;
        // SAFETY: the loan covers it, and the work goes to the lending stream.
        let mut alias = unsafe { ViewMut::from_raw_parts(device, loan.address(), 4) };
        step::launch(&theirs, 4, 10, 0, &mut alias)?;
        drop(loan);
        step::launch(&ours, 4, 1, 1, &mut x)?;
        assert_eq!(x.to_vec()?, [51; 4]);
        Ok(())
    });
}

#[test]
fn only_a_gpu_adopts_a_stream() {
    on_each_device(|device| {
        let theirs = Device::named(device.name())?.new_stream()?;
        let raw = theirs.raw_handles().map(|handles| handles.stream);
        // SAFETY: `theirs` outlives it.
        let adopted = unsafe { Stream::from_raw(device, raw.unwrap_or_default()) };
        if raw.is_none() {
            assert!(matches!(adopted, Err(Error::Unsupported { .. })));
            return Ok(());
        }
        let (adopted, mut x) = (adopted?, device.zeros(2)?);
        assert_eq!(adopted.raw_handles().map(|handles| handles.stream), raw);
        step::launch(&adopted, 2, 0, 7, &mut x)?;
        drop((adopted, theirs));
        assert_eq!(x.to_vec()?, [7; 2]);
        Ok(())
    });
}
