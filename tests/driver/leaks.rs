//! What launches allocate. The driver is a library with its own allocator, which is not counted.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::allocator::{ALLOCATIONS, Counting, LIVE_BYTES};
use simulated_cuda::Resources;

use crate::{accumulate, isolated, resources};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[kernel]
fn scratch_len(out: &mut u32) {
    *out = with_scratch(5, |words: &mut [u32]| words.len() as u32);
}

#[test]
fn a_gpu_launch_allocates_nothing_once_warm() {
    isolated(&[("SKIP_KERNELS", "1")], || {
        let device = Device::open()?;
        let other = device.new_stream()?;
        let (mut x, mut y) = (device.zeros(500)?, device.zeros(500)?);
        let mut iteration = || {
            accumulate::launch(&device, 500, &x, &mut y)?;
            accumulate::launch(&other, 100, &y, &mut x.slice_mut(..100))?;
            scratch_len::launch(&other, 500, &mut y)
        };
        (0..20).try_for_each(|_| iteration())?;
        let before = ALLOCATIONS.get();
        (0..20).try_for_each(|_| iteration())?;
        assert_eq!(ALLOCATIONS.get(), before);
        Ok(())
    });
}

/// A hundred launches, one of which panics, with a stream, an event and memory of their own.
fn hundred_launches(device: &Device, total: &mut Buffer<u32>) -> Result<(), Error> {
    let stream = device.new_stream()?;
    let (mut one, mut host) = (stream.zeros(1)?, stream.pinned(1)?);
    host.slice_mut(..)?[0] = 1;
    stream.copy_to_device(&host, .., &mut one)?;
    for launch in 0..99 {
        let on = if launch % 10 == 0 { device } else { &stream };
        accumulate::launch(on, 1, &one, total)?;
    }
    let mut lost = stream.temporary(1)?;
    let panicked = accumulate::launch(&stream, 1, &one.slice(..0), &mut lost);
    let panicked = panicked.and_then(|()| stream.record()?.synchronize());
    assert!(matches!(panicked, Err(Error::Panic(_))), "{panicked:?}");
    Ok(())
}

#[test]
fn a_hundred_thousand_launches_with_panics_leak_nothing() {
    isolated(&[], || {
        // Whatever a process sets up once is set up here.
        let warm_up = |device: Device| hundred_launches(&device, &mut device.zeros(1)?);
        ["cuda", "cpu"]
            .into_iter()
            .try_for_each(|name| warm_up(Device::named(name)?))?;
        // This keeps the context alive. Destroying the context would free whatever had leaked.
        let _context = Device::named("cuda")?;
        let held = || {
            (
                LIVE_BYTES.get(),
                Resources {
                    last_block: [0; 3],
                    ..resources()
                },
            )
        };
        let at_first = held();
        for name in ["cuda", "cpu"] {
            let device = Device::named(name)?;
            let mut total = device.zeros(1)?;
            (0..100).try_for_each(|_| hundred_launches(&device, &mut total))?;
            let warm = held();
            (100..1000).try_for_each(|_| hundred_launches(&device, &mut total))?;
            assert_eq!(held(), warm, "on {name}");
            assert_eq!(total.to_vec()?, [99_000]);
            drop((total, device));
            assert_eq!(held(), at_first, "on {name}");
        }
        Ok(())
    });
}
