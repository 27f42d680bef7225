//! Launches a kernel on cust's stream, with cust's buffers.
//!
//! `cargo run --features cust --example cust_interop`; without a GPU, put
//! `tools/with-simulated-driver` in front.

use std::error::Error;
use std::sync::Arc;

use kernel_rt::CustDevice;
use kernel_rt::cust::{self, prelude::*};
use kernel_rt::prelude::{index, kernel};

const N: usize = 1000;

#[kernel(always_inline)]
fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    *y += a * x[index()];
}

fn main() -> Result<(), Box<dyn Error>> {
    // An ordinary cust program.
    let context = cust::quick_init()?;
    let stream = Arc::new(Stream::new(StreamFlags::DEFAULT, None)?);
    let ramp: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let x = DeviceBuffer::from_slice(&ramp)?;
    let mut y = DeviceBuffer::from_slice(&[1.0f32; N])?;

    // No module to load, no function to look up, and no `unsafe`.
    let device = CustDevice::new(&context, stream.clone())?;
    saxpy::launch(
        &device,
        N,
        2.0,
        &device.view(&x)?,
        &mut device.view_mut(&mut y)?,
    )?;

    let result = y.as_host_vec()?;
    assert!(result.iter().zip(&ramp).all(|(y, x)| *y == 2.0 * x + 1.0));
    println!(
        "y[{}] = {}, on {}",
        N - 1,
        result[N - 1],
        device.description()
    );

    // Bounds checks still hold.
    let too_short = device.view(&x)?;
    let outcome = saxpy::launch(
        &device,
        N,
        2.0,
        &too_short.slice(1..),
        &mut device.view_mut(&mut y)?,
    );
    println!(
        "With one element too few, {}",
        outcome.expect_err("the last thread has no element")
    );
    Ok(stream.synchronize()?)
}
