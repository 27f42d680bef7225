//! Common ways of indexing run without checks on buffers of exactly the size that they need.

use kernel_rt::Error;
use kernel_rt::prelude::*;
use kernel_suite::agreed;

/// Launches on `len` inputs and `outputs` outputs, and asserts that the devices agree and that no check was left.
#[track_caller]
fn check(
    len: usize,
    outputs: usize,
    launch: impl Fn(&Device, &Buffer<f32>, &mut Buffer<f32>) -> Result<(), Error>,
) {
    let input: Vec<f32> = (0..len).map(|at| (at * at % 17) as f32).collect();
    agreed(|device| {
        let mut out = device.zeros(outputs)?;
        launch(device, &device.upload(&input)?, &mut out)?;
        if let Some(version) = device.last_launch() {
            assert!(version.is_guarded() && !version.may_panic());
        }
        out.to_vec()
    });
}

#[kernel(always_inline, block = (8, 8))]
fn tiled_square(n: usize, a: &[f32], c: &mut f32) {
    let (rows, columns) = (shared::<f32, 64>(), shared::<f32, 64>());
    let (own, global) = (thread_idx(), global_idx());
    for start in (0..n).step_by(8) {
        rows[own.y * 8 + own.x].set(a[global.y * n + start + own.x]);
        columns[own.y * 8 + own.x].set(a[(start + own.y) * n + global.x]);
        sync_threads();
        for k in 0..8 {
            *c += rows[own.y * 8 + k].get() * columns[k * 8 + own.x].get();
        }
        sync_threads();
    }
}

#[test]
fn whole_tiles() {
    check(24 * 24, 24 * 24, |device, a, c| {
        tiled_square::launch(device, [24, 24], 24, a, c)
    });
}

#[kernel(always_inline)]
fn blur(width: usize, height: usize, radius: i32, image: &[f32], out: &mut f32) {
    let Dim3 { x, y, .. } = global_idx();
    let clamped =
        |at: usize, by: i32, len: usize| (at as i32 + by).clamp(0, len as i32 - 1) as usize;
    for dy in -radius..=radius {
        for dx in -radius..=radius {
            *out += image[clamped(y, dy, height) * width + clamped(x, dx, width)];
        }
    }
}

#[test]
fn clamped_edges() {
    check(35, 35, |device, image, out| {
        blur::launch(device, [7, 5], 7, 5, 2, image, out)
    });
}

#[kernel(always_inline)]
fn neighbours(size: [usize; 3], field: &[f32], out: &mut f32) {
    let (Dim3 { x, y, z }, [nx, ny, nz]) = (global_idx(), size);
    let at = |x: usize, y: usize, z: usize| field[(z * ny + y) * nx + x];
    *out = at(x.saturating_sub(1), y, z) + at((x + 1).min(nx - 1), y, z);
    *out += at(x, (y + ny - 1) % ny, z) + at(x, (y + 1) % ny, z);
    if z > 0 && z < nz - 1 {
        *out += at(x, y, z - 1) + at(x, y, z + 1);
    }
}

#[test]
fn saturating_periodic_and_tested_edges() {
    check(60, 60, |device, field, out| {
        neighbours::launch(device, [5, 4, 3], [5, 4, 3], field, out)
    });
}

#[kernel(always_inline)]
fn block_sums(x: &[f32], out: &[Slot<f32>]) {
    let (sums, own) = (dynamic_shared::<f32>(), thread_idx().x);
    sums[own].set(x.get(index()).copied().unwrap_or(0.0));
    let mut half = block_dim().x / 2;
    while half > 0 {
        sync_threads();
        if own < half {
            sums[own].set(sums[own].get() + sums[own + half].get());
        }
        half /= 2;
    }
    if own == 0 {
        out[block_idx().x].set(sums[0].get());
    }
}

#[test]
fn a_tree_in_dynamic_shared_memory() {
    check(150, 3, |device, x, out| {
        block_sums::launch(device, Grid::new(3, 64).shared_bytes(256), x, out)
    });
}

#[kernel(always_inline)]
fn nearest(length: usize, points: &[f32], out: &mut f32) {
    let own = &points[index() * length..(index() + 1) * length];
    let distance = |other: &[f32]| {
        own.iter()
            .zip(other)
            .map(|(a, b)| (a - b).abs())
            .sum::<f32>()
    };
    *out = points
        .chunks_exact(length)
        .map(distance)
        .fold(0.0, f32::max);
}

#[test]
fn rows_of_any_length() {
    for length in [1, 12, 13] {
        check(5 * length, 5, |device, points, out| {
            nearest::launch(device, 5, length, points, out)
        });
    }
}

#[kernel(always_inline)]
fn rank(sorted: &[f32], out: &mut f32) {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low + (high - low) / 2;
        if sorted[middle] < index() as f32 {
            low = middle + 1
        } else {
            high = middle
        }
    }
    *out = low as f32;
}

#[test]
fn a_binary_search() {
    check(37, 9, |device, sorted, out| {
        rank::launch(device, 9, sorted, out)
    });
}

#[kernel(always_inline)]
fn mirrored(width: usize, x: &[f32], out: &[Slot<f32>]) {
    for at in (index()..out.len()).step_by(thread_count()) {
        out[at].set(x[at / width * width + (width - 1 - at % width)] + x[x.len() - 1 - at]);
    }
}

#[test]
fn a_grid_stride_over_rows_and_columns() {
    check(77, 77, |device, x, out| {
        mirrored::launch(device, 6, 11, x, out)
    });
}
