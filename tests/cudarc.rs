//! Launching on cudarc's buffers. It needs a driver; `tools/with-simulated-driver` provides one.

use std::error::Error;

use cudarc::driver::{CudaContext, DevicePtrMut};
use kernel_rt::prelude::*;
use kernel_rt::{Stream, ViewMut};

#[kernel]
fn add_one(y: &mut u32) {
    *y += 1;
}

#[test]
fn a_launch_on_any_stream_follows_cudarcs_allocation_and_fill() -> Result<(), Box<dyn Error>> {
    let (context, device) = (CudaContext::new(0)?, Device::named("cuda:0")?);
    for theirs in [context.default_stream(), context.new_stream()?] {
        // SAFETY: `theirs` is dropped after `shared`.
        let shared = unsafe { Stream::from_raw(&device, theirs.cu_stream().cast())? };
        for ours in [&shared, &device.new_stream()?] {
            let mut y = theirs.alloc_zeros::<u32>(4)?;
            let (address, writing) = y.device_ptr_mut(&theirs);
            // SAFETY: cudarc's work on the buffer is on the shared stream, and ours ends before it goes on.
            let mut view = unsafe { ViewMut::from_raw_parts(&shared, address, 4) };
            add_one::launch(ours, 4, &mut view)?;
            ours.synchronize()?;
            drop(writing);
            assert_eq!(theirs.clone_dtoh(&y)?, [1; 4]);
        }
    }
    Ok(())
}
