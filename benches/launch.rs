//! Measures what a launch costs the host, compared with a bare `cuLaunchKernel` of the same function.
//!
//! `cargo bench --bench launch`. With no GPU it loads the simulated driver with its launches turned
//! off, which leaves the runtime's own work and says nothing of NVIDIA's.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use cuda_driver::Function;
use kernel_rt::prelude::*;
use libloading::Library;

/// The launches in a batch. A driver queues more than this before it makes its caller wait.
const BATCH: usize = 500;
const BATCHES: usize = 200;
const THREADS: usize = 32;

#[kernel(always_inline)]
fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    *y += a * x[index()];
}

/// The quickest batch, in nanoseconds a launch. The wait for its kernels is not counted.
fn time(device: &Device, mut launch: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..BATCHES {
        let start = Instant::now();
        (0..BATCH).try_for_each(|_| launch())?;
        best = best.min(start.elapsed().as_nanos() as f64 / BATCH as f64);
        device.synchronize()?;
    }
    Ok(best)
}

/// Loads NVIDIA's driver, or else the simulated one, and says whether it is the latter.
fn driver() -> Result<(Library, bool)> {
    // SAFETY: neither library asks anything of its loader, and there is no other thread yet.
    unsafe {
        if let Ok(library) = Library::new("libcuda.so.1") {
            return Ok((library, false));
        }
        std::env::set_var("SIMULATED_CUDA_SKIP_KERNELS", "1");
        Ok((Library::new(kernel_suite::simulated_driver())?, true))
    }
}

fn main() -> Result<()> {
    let (_driver, is_null) = driver()?;
    let device = Device::named("cuda")?;
    match is_null {
        true => println!("No GPU: these are times against a null driver."),
        false => println!("On {}.", device.description()),
    }
    let (x, mut y) = (device.zeros::<f32>(THREADS)?, device.zeros::<f32>(THREADS)?);
    let stream = device.new_stream()?;
    let mut ours = |device| {
        time(device, || {
            Ok(saxpy::launch(device, black_box(THREADS), 2.0, &x, &mut y)?)
        })
    };
    let (on_device, on_stream) = (ours(&device)?, ours(&stream)?);

    let handles = device.raw_handles().context("not a GPU")?;
    let version = device.last_launch().context("nothing was launched")?;
    // SAFETY: the context is that of `device`, which is open.
    let function = unsafe { Function::load(handles.context, version.ptx(), version.entry(), 0)? };
    let record = device.zeros::<u8>(4096)?;
    // The header, then `a`, and each buffer's address and length.
    let (n, a) = (THREADS as u64, 2f32.to_bits().into());
    let words = [
        record.address(),
        0,
        n,
        1,
        1,
        a,
        x.address(),
        n,
        y.address(),
        n,
    ];
    let params = words.each_ref().map(|word| std::ptr::from_ref(word).cast());
    let block = [THREADS as u32, 1, 1];
    // SAFETY: these are the parameters and the grid that the runtime passed, and the buffers are alive.
    let launch = || unsafe { function.launch([1; 3], block, handles.stream, &params) };
    let bare = time(&device, launch)?;

    println!("cuLaunchKernel      {bare:6.0} ns");
    for (name, time) in [("device", on_device), ("stream", on_stream)] {
        println!("launch on a {name}  {time:6.0} ns, {:+.0} ns", time - bare);
    }
    Ok(())
}
