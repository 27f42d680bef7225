//! Runs a kernel on cudarc's buffers and stream, and lends cudarc one of our buffers. cuBLAS and NCCL
//! take the same buffers, stream and addresses.
//!
//! `cargo run --features cudarc --example cudarc_interop`; without a GPU, put
//! `tools/with-simulated-driver` in front.

use std::error::Error;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, result};
use kernel_rt::prelude::*;
use kernel_rt::{Stream, View, ViewMut};

const N: usize = 1000;

#[kernel(always_inline)]
fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    *y += a * x[index()];
}

/// `ours` must stand for the stream `theirs`.
fn saxpy_on_cudarc(
    (ours, theirs): (&Stream, &CudaStream),
    x: &CudaSlice<f32>,
    y: &mut CudaSlice<f32>,
) -> Result<(), kernel_rt::Error> {
    let len = y.len();
    let ((x_address, _reading), (y_address, _writing)) =
        (x.device_ptr(theirs), y.device_ptr_mut(theirs));
    // SAFETY: both buffers are borrowed, and cudarc orders their other uses and their frees with the
    // work that is queued on its stream while `_reading` and `_writing` live.
    let (x, mut y) = unsafe {
        (
            View::from_raw_parts(ours, x_address, x.len()),
            ViewMut::from_raw_parts(ours, y_address, len),
        )
    };
    saxpy::launch(ours, len, 2.0, &x, &mut y)
}

fn main() -> Result<(), Box<dyn Error>> {
    // An ordinary cudarc program.
    let theirs = CudaContext::new(0)?.new_stream()?;
    let ramp: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let x = theirs.clone_htod(&ramp)?;
    let mut y = theirs.clone_htod(&[1.0f32; N])?;

    // Both libraries use the GPU's primary context, so they can share a stream and never wait.
    let device = Device::named("cuda:0")?;
    // SAFETY: `theirs` is dropped after `ours`.
    let ours = unsafe { Stream::from_raw(&device, theirs.cu_stream().cast())? };
    saxpy_on_cudarc((&ours, &theirs), &x, &mut y)?;
    let expected: Vec<f32> = ramp.iter().map(|x| 2.0 * x + 1.0).collect();
    assert_eq!(theirs.clone_dtoh(&y)?, expected);

    // The other way: cudarc copies into a buffer of ours, which is then read on another stream.
    let mut copy = device.zeros::<f32>(N)?;
    let loan = ours.lend_mut(&mut copy)?;
    let (from, _reading) = y.device_ptr(&theirs);
    // SAFETY: both hold `N` floats, and the copy is queued on the lending stream.
    unsafe { result::memcpy_dtod_async(loan.address(), from, 4 * N, theirs.cu_stream())? };
    drop(loan);
    assert_eq!(copy.to_vec()?, expected);

    // cudarc's waits know nothing of a kernel's panic; ours report it.
    ours.synchronize()?;
    println!("saxpy ran on cudarc's buffers, on {}", device.description());
    Ok(())
}
