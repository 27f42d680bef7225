//! Times four sample kernels on `cpu`, beside the same loops compiled by rustc and run under rayon.
//!
//! The loops call the samples' own helpers. The two sides take turns, and their results are compared.
//! Name some kernels after `--` to run only those.

use std::time::{Duration, Instant};

use kernel_rt::{Device, Error};

const ROUNDS: usize = 31;

/// The median times of a kernel and of its loop.
struct Times {
    kernel: Duration,
    rayon: Duration,
}

fn race(
    device: &Device,
    mut kernel: impl FnMut() -> Result<(), Error>,
    mut rayon: impl FnMut(),
) -> Result<Times, Error> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        let start = Instant::now();
        kernel()?;
        device.synchronize()?;
        let middle = Instant::now();
        rayon();
        times[1].push(middle.elapsed());
        times[0].push(middle - start);
    }
    let [kernel, rayon] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    Ok(Times { kernel, rayon })
}

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// A module of the sample `$name` and some more items, which can reach its private ones.
macro_rules! sample {
    ($name:ident { $($item:item)* }) => {
        #[allow(dead_code)]
        mod $name {
            use kernel_rt::Error;
            use rayon::prelude::*;

            use super::{Times, race};

            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
            $($item)*
        }
    };
}

sample!(saxpy {
    pub fn time(device: &Device) -> Result<Times, Error> {
        const PIECE: usize = 1 << 14;
        let (n, a) = (1 << 24, std::hint::black_box(1.7));
        let (x, mut y) = (random(1, n, -1.0, 1.0), random(2, n, -1.0, 1.0));
        let (device_x, mut device_y) = (device.upload(&x)?, device.upload(&y)?);
        let kernel = || saxpy::launch(device, n, a, &device_x, &mut device_y);
        let times = race(device, kernel, || {
            y.par_chunks_mut(PIECE).zip(x.par_chunks(PIECE)).for_each(|(y, x)| {
                y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
            });
        })?;
        check(&device_y.to_vec()?, &super::widen(&y), 1e-5);
        Ok(times)
    }
});

sample!(heat_2d {
    pub fn time(device: &Device) -> Result<Times, Error> {
        let (width, height, alpha) = std::hint::black_box((4096, 4096, 0.2));
        let (cells, mut next) = (random(1, width * height, 1.0, 100.0), vec![0.0; width * height]);
        let (device_cells, mut device_next) = (device.upload(&cells)?, device.upload(&next)?);
        let kernel = || heat_2d::launch(device, [width, height], width, height, alpha, &device_cells, &mut device_next);
        let times = race(device, kernel, || {
            next.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
                let u = Plate { cells: &cells, width };
                for (x, next) in row.iter_mut().enumerate() {
                    let centre = u[(x, y)];
                    *next = if is_inner(x, width) && is_inner(y, height) {
                        let around = u[(x - 1, y)] + u[(x + 1, y)] + u[(x, y - 1)] + u[(x, y + 1)];
                        centre + alpha * (around - 4.0 * centre)
                    } else {
                        centre
                    };
                }
            });
        })?;
        check(&device_next.to_vec()?, &super::widen(&next), 1e-5);
        Ok(times)
    }
});

sample!(mandelbrot {
    pub fn time(device: &Device) -> Result<Times, Error> {
        let (width, height, limit) = std::hint::black_box((1536, 1024, 256));
        let (corner, step) = (Complex { re: -2.2, im: -1.1 }, 2.2 / height as f32);
        let mut escapes = vec![0; width * height];
        let mut device_escapes = device.upload(&escapes)?;
        let kernel = || mandelbrot::launch(device, [width, height], corner, step, limit, &mut device_escapes);
        let times = race(device, kernel, || {
            escapes.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
                for (x, time) in row.iter_mut().enumerate() {
                    let offset = Complex { re: x as f32 * step, im: y as f32 * step };
                    *time = escape_time(corner + offset, limit);
                }
            });
        })?;
        // The kernel may fuse multiply-adds, which changes some pixels on the set's boundary.
        let differing = device_escapes.to_vec()?.iter().zip(&escapes).filter(|(a, b)| a != b).count();
        assert!(differing < escapes.len() / 100, "{differing} pixels differ");
        Ok(times)
    }
});

sample!(column_advection {
    pub fn time(device: &Device) -> Result<Times, Error> {
        let columns = 1 << 16;
        let (n, faces) = (columns * LEVELS, columns * FACES);
        let (x, w) = (random(1, n, 0.5, 2.0), random(2, faces, -1.0, 1.0));
        let (jf, jc) = (random(3, faces, 0.8, 1.2), random(4, n, 0.8, 1.2));
        let mut y = vec![0.0; n];
        let inputs = [device.upload(&x)?, device.upload(&w)?, device.upload(&jf)?, device.upload(&jc)?];
        let mut device_y = device.upload(&y)?;
        let kernel = || column_advection::launch(device, n, &inputs[0], &inputs[1], &inputs[2], &inputs[3], &mut device_y);
        let times = race(device, kernel, || {
            y.par_chunks_mut(LEVELS).enumerate().for_each(|(c, y)| {
                let column = Column {
                    x: &x[c * LEVELS..][..LEVELS],
                    w: &w[c * FACES..][..FACES],
                    face_jacobian: &jf[c * FACES..][..FACES],
                };
                for (k, (y, jacobian)) in y.iter_mut().zip(&jc[c * LEVELS..]).enumerate() {
                    *y = (column.flux(k + 1) - column.flux(k)) / jacobian;
                }
            });
        })?;
        check(&device_y.to_vec()?, &super::widen(&y), 1e-5);
        Ok(times)
    }
});

fn main() -> Result<(), Error> {
    let device =
        Device::named(&std::env::var("KERNEL_DEVICE").unwrap_or_else(|_| "cpu".to_owned()))?;
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    println!(
        "{} ({}), median of {ROUNDS} runs",
        device.name(),
        device.description()
    );
    println!(
        "{:<18}{:>12}{:>12}{:>10}",
        "", "kernel", "rayon", "speed-up"
    );
    for (name, time) in [
        ("saxpy", saxpy::time as fn(&Device) -> _),
        ("heat_2d", heat_2d::time),
        ("mandelbrot", mandelbrot::time),
        ("column_advection", column_advection::time),
    ] {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            let Times { kernel, rayon } = time(&device)?;
            println!(
                "{name:<18}{kernel:>12.2?}{rayon:>12.2?}{:>9.2}x",
                rayon.div_duration_f64(kernel)
            );
        }
    }
    Ok(())
}
