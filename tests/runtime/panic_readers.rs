//! Which call returns a kernel's panic. The CPU devices also return it from `launch`. Most of these
//! tests therefore launch from another thread, so that every device must behave alike.

use kernel_rt::prelude::*;
use kernel_rt::{Error, View};
use kernel_suite::{child_argument, devices, on_each_device, panic_of, run_in_child};

#[kernel]
pub fn gather(from: &[u32], to: &mut u32) {
    *to = from[index()];
}

#[kernel]
pub fn split(from: &[u32], low: &mut u32, high: &mut u32) {
    (*low, *high) = (from[index()] & 0xffff, from[index()] >> 16);
}

/// Runs `work` on another thread, and waits for it.
pub fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap())
}

/// Has another thread queue a job that writes 8 ones, or panics if it has fewer inputs.
fn job(device: &Device, inputs: usize) -> Result<Buffer<u32>, Error> {
    let (from, mut to) = (device.upload(&vec![1; inputs])?, device.zeros(8)?);
    elsewhere(|| drop(gather::launch(device, 8, &from, &mut to)));
    Ok(to)
}

/// Asserts that `outcome` is the panic of a kernel that indexed past a slice of length `inputs`.
#[track_caller]
pub fn assert_short<T: std::fmt::Debug>(outcome: Result<T, Error>, inputs: usize) {
    match outcome {
        Err(Error::Panic(panic)) if panic.message.contains(&format!("len is {inputs} ")) => {}
        other => panic!("expected the panic of the job with {inputs} inputs, got {other:?}"),
    }
}

#[test]
fn each_job_gets_its_own_outcome_once() {
    on_each_device(|device| {
        let [good, bad, worse, last] = [8, 5, 2, 8].map(|inputs| job(device, inputs).unwrap());
        assert_eq!(good.to_vec()?, [1; 8]);
        assert_short(worse.to_vec(), 2);
        assert_eq!(last.to_vec()?, [1; 8]);
        assert_short(bad.to_vec(), 5);
        bad.to_vec().map(drop)
    });
}

#[test]
fn another_threads_wait_does_not_consume_the_panic() {
    on_each_device(|device| {
        let bad = job(device, 3)?;
        elsewhere(|| drop(device.synchronize()));
        assert_short(bad.to_vec(), 3);

        let launched = gather::launch(device, 8, &bad.slice(..4), &mut device.zeros(8)?);
        elsewhere(|| drop(device.synchronize()));
        assert_short(launched.and_then(|()| device.synchronize()), 4);
        Ok(())
    });
}

#[test]
fn only_the_thread_that_received_the_panic_can_read_the_buffer() {
    on_each_device(|device| {
        let mut out = device.zeros(8)?;
        panic_of(
            device,
            gather::launch(device, 8, &device.zeros(6)?, &mut out),
        );
        assert_eq!(out.to_vec()?, [0; 8]);
        assert_short(elsewhere(|| out.to_vec()), 6);
        Ok(())
    });
}

#[test]
fn every_output_and_every_part_fails_its_first_read() {
    on_each_device(|device| {
        let [from, mut low, mut high] = [1, 8, 8].map(|len| device.zeros(len).unwrap());
        elsewhere(|| drop(split::launch(device, 8, &from, &mut low, &mut high)));
        from.to_vec()?;
        assert_short(low.to_vec(), 1);
        assert_short(high.slice(..4).to_vec(), 1);
        assert_short(high.slice(4..).to_vec(), 1);
        Ok(())
    });
}

#[test]
fn a_panic_follows_the_data_through_pinned_memory_loans_and_raw_views() {
    on_each_device(|device| {
        let bad = job(device, 7)?;
        let (mut host, mut back) = (device.pinned(16)?, device.zeros(8)?);
        // SAFETY: `back` has this many elements, and outlives the view.
        let raw = unsafe { View::<u32>::from_raw_parts(device, back.address(), 8) };
        device.copy_to_host(&bad, &mut host, 8..)?;
        device.copy_to_device(&host, 8.., &mut back)?;
        let mut lent = device.zeros::<u32>(8)?;
        drop((device.lend(&back)?, device.lend_mut(&mut lent)?));
        drop(bad);

        assert_eq!(host.slice(..8)?, [0; 8]);
        assert_short(host.slice(..), 7);
        assert_short(lent.to_vec(), 7);
        assert_short(raw.to_vec(), 7);

        let mut abroad = Device::named("cpu")?.zeros(8)?;
        assert_short(
            abroad.device().clone().copy(&job(device, 4)?, &mut abroad),
            4,
        );
        Ok(())
    });
}

#[test]
fn one_wait_handles_consecutive_failures() {
    on_each_device(|device| {
        let (short, mut out) = (device.zeros(1)?, device.zeros(2)?);
        let launched = (0..5).try_for_each(|_| gather::launch(device, 2, &short, &mut out));
        panic_of(device, launched);
        gather::launch(device, 2, &device.upload(&[3, 4])?, &mut out)?;
        assert_eq!(out.to_vec()?, [3, 4]);
        Ok(())
    });
}

#[kernel]
pub fn write_row(row: usize, from: &[u32], table: &[Slot<u32>]) {
    table[row * 4 + index()].set(from[index()]);
}

#[test]
fn another_kernels_panic_in_the_same_buffer_is_its_own() {
    on_each_device(|device| {
        let [one, two, mut out] = [1, 2, 8].map(|len| device.zeros(len).unwrap());
        let early = write_row::launch(device, 4, 0, &one, &mut out.slice_mut(..4));
        let late = gather::launch(device, 8, &two, &mut out);
        assert_short(early.and_then(|()| device.synchronize()), 1);
        assert_short(late.and_then(|()| out.slice(4..).to_vec()), 2);
        Ok(())
    });
}

#[kernel]
fn announce(x: &[u32]) {
    eprint!("{}", &""[x[0] as usize..]);
}

#[test]
fn a_launch_that_prints_returns_only_its_own_panic() {
    on_each_device(|device| {
        let bad = job(device, 3)?;
        announce::launch(device, 1, &device.zeros(1)?)?;
        assert_short(announce::launch(device, 1, &bad.slice(..0)), 0);
        assert_short(bad.to_vec(), 3);
        Ok(())
    });
}

#[kernel]
pub fn halve(x: &mut u32) {
    *x /= 2;
}

#[test]
fn a_panic_outlasts_any_amount_of_later_work() {
    on_each_device(|device| {
        let (mut bad, other) = (job(device, 1)?, device.new_stream()?);
        let (one, mut good) = (other.upload(&[1])?, other.zeros(1)?);
        for _ in 0..6000 {
            gather::launch(&other, 1, &one, &mut good)?;
        }
        for _ in 0..6000 {
            halve::launch(device, 1, &mut bad.slice_mut(..1))?;
        }
        assert_eq!(good.to_vec()?, [1]);
        assert_short(bad.slice(..1).to_vec(), 1);
        Ok(())
    });
}

#[kernel]
fn accumulate(from: &[u32], to: &mut u32) {
    *to += from[index()];
}

/// Runs random work on three streams, beside a model with a flag for each element.
fn follow_random_work(device: &Device, seed: u64) -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(seed);
    let streams = [device.new_stream()?, device.new_stream()?];
    let streams = [device, &streams[0], &streams[1]];
    let mut buffers = [(); 4].map(|()| device.zeros::<u32>(8).unwrap());
    let mut tainted = [[false; 8]; 4];
    for step in 0..60 {
        let (on, len) = (streams[random.usize(..3)], random.usize(1..=4));
        let [source, target] = [(); 2]
            .map(|()| random.usize(..=8 - len))
            .map(|at| at..at + len);
        let a = random.usize(..4);
        let b = (a + random.usize(1..4)) % 4;
        let [from, to] = buffers.get_disjoint_mut([a, b]).unwrap();
        let (from, mut to) = (from.slice(source.clone()), to.slice_mut(target.clone()));
        let (source, flags) = (tainted[a][source].to_vec(), &mut tainted[b][target]);
        match random.u8(..8) {
            kind @ 0..3 => {
                let from = from.slice(usize::from(kind == 0)..);
                elsewhere(|| drop(accumulate::launch(on, len, &from, &mut to)));
                let inputs = &source[len - from.len()..];
                flags.fill(kind == 0 || inputs.contains(&true) || flags.contains(&true));
            }
            3 | 4 => {
                on.copy(&from, &mut to)?;
                flags.copy_from_slice(&source);
            }
            5 => {
                on.fill(&mut to, 9)?;
                flags.fill(false);
            }
            _ => {
                let failed = matches!(to.to_vec(), Err(Error::Panic(_)));
                assert_eq!(failed, flags.contains(&true), "seed {seed}, step {step}");
                flags.fill(false);
            }
        }
    }
    while let Err(Error::Panic(_)) = device.synchronize() {}
    Ok(())
}

#[test]
fn a_read_fails_exactly_if_its_data_depends_on_a_panic() {
    on_each_device(|device| (0..20).try_for_each(|seed| follow_random_work(device, seed)));
}

#[kernel]
fn all_positive(x: &[i32]) {
    assert!(x[index()] > 0, "{} is not positive", x[index()]);
}

#[test]
fn a_panic_that_no_call_returns_is_printed_when_the_device_goes() {
    if let Some(name) = child_argument() {
        let device = Device::named(&name).unwrap();
        let check = |x| all_positive::launch(&device, 2, &device.upload(&[1, x])?);
        panic_of(&device, check(-1));
        if let Err(error) = check(-2) {
            eprintln!("{error}");
        }
        return;
    }
    for device in devices() {
        let [_, errors] = run_in_child(device.name(), |_| ());
        let counts =
            ["-1 is not positive", "-2 is not positive"].map(|text| errors.matches(text).count());
        assert_eq!(counts, [0, 1], "on {}: {errors}", device.name());
    }
}
