//! Multiplies two square matrices, plainly and through tiles of shared memory, and times both.
//!
//! `cargo run --release --example matmul -- 1024` sets their side.

use std::error::Error;
use std::time::Instant;

use kernel_rt::prelude::*;

const TILE: usize = 16;

#[kernel(always_inline, fma)]
fn plain(n: usize, a: &[f32], b: &[f32], c: &mut f32) {
    let Dim3 { x, y, .. } = global_idx();
    *c = (0..n).map(|k| a[y * n + k] * b[k * n + x]).sum();
}

/// A block copies a tile of each input into shared memory, where each element is read `TILE` times.
#[kernel(always_inline, fma, block = (TILE, TILE))]
fn tiled(n: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let (a_tile, b_tile) = (
        shared::<f32, { TILE * TILE }>(),
        shared::<f32, { TILE * TILE }>(),
    );
    let (Dim3 { x, y, .. }, here) = (thread_idx(), global_idx());
    // Threads past the edge load zeros, as they must still reach the barriers.
    let element = |matrix: &[f32], row, column| {
        if row < n && column < n {
            matrix[row * n + column]
        } else {
            0.0
        }
    };

    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        a_tile[y * TILE + x].set(element(a, here.y, start + x));
        b_tile[y * TILE + x].set(element(b, start + y, here.x));
        sync_threads();
        for k in 0..TILE {
            sum += a_tile[y * TILE + k].get() * b_tile[k * TILE + x].get();
        }
        sync_threads();
    }
    if here.x < n && here.y < n {
        c[here.y * n + here.x].set(sum);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let n: usize = std::env::args()
        .nth(1)
        .map_or(Ok(500), |side| side.parse())?;
    let device = Device::open()?;
    println!("{n} x {n} on {} ({})", device.name(), device.description());

    // Small integers keep the sums exact, so the two products must be equal.
    let matrix = |period| Vec::from_iter((0..n * n).map(|i| (i % period) as f32 - 3.0));
    let (a, b) = (device.upload(&matrix(7))?, device.upload(&matrix(11))?);
    let (mut first, mut second) = (device.zeros(n * n)?, device.zeros(n * n)?);
    let grid = Grid::new([n.div_ceil(TILE); 2], [TILE; 2]);

    time(&device, "plain", n, || {
        plain::launch(&device, [n, n], n, &a, &b, &mut first)
    })?;
    time(&device, "tiled", n, || {
        tiled::launch(&device, grid, n, &a, &b, &mut second)
    })?;
    if first.to_vec()? != second.to_vec()? {
        return Err("the products differ".into());
    }
    println!("the products are equal");
    Ok(())
}

/// Times the second of two launches, as the first loads the kernel.
fn time(
    device: &Device,
    name: &str,
    n: usize,
    mut launch: impl FnMut() -> Result<(), kernel_rt::Error>,
) -> Result<(), kernel_rt::Error> {
    launch().and_then(|()| device.synchronize())?;
    let start = Instant::now();
    launch().and_then(|()| device.synchronize())?;
    let (time, flops) = (start.elapsed(), 2.0 * (n as f64).powi(3));
    println!(
        "{name}: {time:.2?}, {:.1} GFLOP/s",
        flops / time.as_secs_f64() / 1e9
    );
    Ok(())
}
