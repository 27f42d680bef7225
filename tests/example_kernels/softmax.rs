//! The `simd_softmax` example, compared with its CUDA baseline on the simulator.

#[path = "../../examples/simd_softmax/kernel.rs"]
mod kernel;

use kernel_rt::bytemuck::{bytes_of, cast_slice};
use kernel_rt::prelude::*;
use kernel_rt::{Counters, Error};
use kernel_sim::{Gpu, Shape};

/// The simplest explicit-SIMD softmax, which needs rows of whole vectors.
#[kernel(always_inline, fma)]
fn stepped(columns: usize, x: &[f32], y: &[Slot<f32>]) {
    let starts = || {
        (0..columns)
            .step_by(32)
            .map(|column| index() * columns + column)
    };
    let load = |start| Simd::<f32, 32>::load(x, start);
    let (mut max, mut sum) = (Simd::splat(f32::NEG_INFINITY), Simd::<f32, 32>::splat(0.0));
    for start in starts() {
        max = load(start).simd_max(max);
    }
    let max = max.reduce_max();
    for start in starts() {
        sum += (load(start) - max).exp();
    }
    let scale = sum.reduce_sum().recip();
    for start in starts() {
        ((load(start) - max).exp() * scale).store(y, start);
    }
}

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;
type Launch = fn(&Device, usize, usize, &Buffer<f32>, &mut Buffer<f32>) -> Result<(), Error>;

fn ours(launch: Launch, rows: usize, x: &[f32]) -> Outcome<(Counters, Vec<f32>)> {
    let device = Device::named("sim")?;
    let mut y = device.zeros(x.len())?;
    launch(&device, rows, x.len() / rows, &device.upload(x)?, &mut y)?;
    Ok((device.counters().unwrap(), y.to_vec()?))
}

fn baseline(ptx: &str, rows: usize, x: &[f32]) -> Outcome<(Counters, Vec<f32>)> {
    let (mut gpu, bytes) = (Gpu::new(), size_of_val(x));
    let kernel = gpu.load(ptx)?.kernel("softmax_rows")?;
    let buffers = [gpu.allocate(bytes as u64)?, gpu.allocate(bytes as u64)?];
    gpu.bytes_mut(buffers[0], bytes)?
        .copy_from_slice(cast_slice(x));
    let sizes = [rows as u32, (x.len() / rows) as u32];
    let shape = Shape::new([sizes[0].div_ceil(4), 1, 1], [128, 1, 1]);
    let counters = gpu.launch(
        &kernel,
        shape,
        &[bytes_of(&sizes), bytes_of(&buffers)].concat(),
    )?;
    let y = gpu.bytes(buffers[1], bytes)?.as_chunks().0.iter();
    Ok((counters, y.map(|&word| f32::from_ne_bytes(word)).collect()))
}

#[test]
#[ignore = "needs nvcc"]
fn it_needs_no_more_sectors_and_few_more_instructions() -> Outcome<()> {
    let source = "../benches/kernels/softmax_rows/baseline.cu";
    let ptx = cuda_tools::nvcc(source, &["-O3", "-arch=sm_90"]);

    let mut random = fastrand::Rng::with_seed(1);
    let example: Launch =
        |device, rows, columns, x, y| kernel::softmax::launch(device, rows, columns, x, y);
    let plain: Launch = |device, rows, columns, x, y| stepped::launch(device, rows, columns, x, y);
    for (launch, rows, columns) in [(example, 8, 1024), (example, 37, 203), (plain, 8, 1024)] {
        let x: Vec<f32> = (0..rows * columns)
            .map(|_| 16.0 * random.f32() - 8.0)
            .collect();
        let ((ours, got), (baseline, want)) = (ours(launch, rows, &x)?, baseline(&ptx, rows, &x)?);
        println!("{rows} x {columns}\nours: {ours:?}\nbaseline: {baseline:?}");
        assert!(
            got.iter()
                .zip(want)
                .all(|(got, want)| (got / want - 1.0).abs() < 5e-6)
        );
        assert!(ours.global_load_sectors <= baseline.global_load_sectors);
        assert!(ours.global_store_sectors <= baseline.global_store_sectors);
        assert!(10 * ours.thread_instructions <= 12 * baseline.thread_instructions);
        assert!(10 * ours.warp_instructions <= 12 * baseline.warp_instructions);
    }
    Ok(())
}
