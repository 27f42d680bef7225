//! Launching through cust. It needs a driver; `tools/with-simulated-driver` provides one.

use kernel_rt::cust::memory::{AsyncCopyDestination, CopyDestination, DeviceBuffer};
use kernel_rt::cust::stream::{Stream, StreamFlags};
use kernel_rt::prelude::*;
use kernel_rt::{CustDevice, Error, cust};

/// Gives the context too, as cust's own calls need it to be alive.
fn open() -> (cust::context::Context, CustDevice) {
    let context = cust::quick_init().unwrap();
    let device =
        CustDevice::new(&context, Stream::new(StreamFlags::DEFAULT, None).unwrap()).unwrap();
    (context, device)
}

#[kernel]
fn add(x: &[u32], y: &mut u32) {
    *y += x[index()];
}

#[test]
fn our_buffers_and_custs_mix_in_one_launch() -> Result<(), Error> {
    let (_context, device) = open();
    let mut theirs = DeviceBuffer::from_slice(&[10u32, 20, 30]).unwrap();
    let mut ours = device.upload(&[1u32, 2, 3])?;
    add::launch(
        &device,
        2,
        &ours,
        &mut device.view_mut(&mut theirs)?.slice_mut(1..),
    )?;
    assert_eq!(theirs.as_host_vec().unwrap(), [10, 21, 32]);

    theirs.copy_from(&[100, 200, 300]).unwrap();
    add::launch(&device, 3, &device.view(&theirs)?, &mut ours)?;
    drop(theirs);
    assert_eq!(ours.to_vec()?, [101, 202, 303]);
    Ok(())
}

#[test]
fn lengths_are_checked_and_a_panic_comes_from_its_own_launch() -> Result<(), Error> {
    let (_context, device) = open();
    let empty = DeviceBuffer::<u32>::zeroed(0).unwrap();
    let mut y = DeviceBuffer::<u32>::zeroed(1).unwrap();
    let mut launch = |threads| {
        add::launch(
            &device,
            threads,
            &device.view(&empty)?,
            &mut device.view_mut(&mut y)?,
        )
    };
    assert!(matches!(launch(2usize), Err(Error::BufferLength { .. })));
    let Err(Error::Panic(panic)) = launch(1) else {
        panic!("the launch did not report its panic");
    };
    assert_eq!(
        panic.message,
        "index out of bounds: the len is 0 but the index is 0"
    );
    device.synchronize()
}

#[kernel(block = 32)]
fn last_element(out: &mut u32) {
    let room = dynamic_shared::<u32>();
    if index() == 0 {
        room[room.len() - 1].set(room.len() as u32);
    }
    sync_threads();
    *out = room[room.len() - 1].get();
}

#[test]
fn a_thread_without_a_context_can_launch_with_all_the_shared_memory() -> Result<(), Error> {
    let (_, device) = open();
    let work = move || {
        let (mut out, bytes) = (device.zeros(32)?, device.max_shared_bytes());
        last_element::launch(&device, Grid::new(1, 32).shared_bytes(bytes), &mut out)?;
        assert_eq!(out.to_vec()?, [bytes as u32 / 4; 32]);
        Ok(())
    };
    std::thread::spawn(work).join().unwrap()
}

#[test]
fn a_launch_on_any_stream_follows_custs_own_queued_work() -> Result<(), Error> {
    let context = cust::quick_init().unwrap();
    let apart = || Stream::new(StreamFlags::NON_BLOCKING, None).unwrap();
    let (device, theirs) = (CustDevice::new(&context, apart())?, apart());
    let (other, ones) = (device.new_stream()?, device.upload(&[1; 4])?);
    let makers: [&dyn Fn() -> cust::error::CudaResult<DeviceBuffer<u32>>; 3] = [
        &|| DeviceBuffer::zeroed(4),
        &|| DeviceBuffer::from_slice(&[0; 4]),
        // SAFETY: the stream's work ends before cust next uses the buffer, and the zeros outlive it.
        &|| unsafe {
            let mut buffer = DeviceBuffer::uninitialized_async(4, &theirs)?;
            buffer.async_copy_from(&[0; 4], &theirs).map(|()| buffer)
        },
    ];
    for make in makers {
        for on in [&*device, &other] {
            let mut y = make().unwrap();
            add::launch(on, 4, &ones, &mut device.view_mut(&mut y)?)?;
            theirs.synchronize().unwrap();
            assert_eq!(y.as_host_vec().unwrap(), [1; 4]);
        }
    }
    Ok(())
}
