//! Random signals, checked against the discrete transform's definition in `f64`.

mod kernel;

use std::f64::consts::TAU;

use kernel_rt::Grid;

use self::kernel::{BLOCK, Complex, POINTS, fft_shared};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let count = size.pick(2, 32, 2048, 32_768);
    let n = count * POINTS;
    let roots = Vec::from_iter((0..POINTS).map(|k| (-TAU * k as f64 / POINTS as f64).sin_cos()));
    let twiddles = Vec::from_iter(
        roots[..BLOCK]
            .iter()
            .map(|&(sin, cos)| [cos as f32, sin as f32]),
    );
    Workload {
        arguments: vec![
            input(&twiddles),
            input(random(1, 2 * n, -1.0, 1.0).as_chunks::<2>().0),
            output::<Complex>(n),
        ],
        tiling: line(count * BLOCK),
        bytes_moved: 16 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [twiddles, signals, spectra]| {
            fft_shared::launch(
                device,
                Grid::new(count, BLOCK),
                twiddles.get(),
                signals.get(),
                spectra.get(),
            )
        }),
        verify: verify(move |[_, signals, spectra]| {
            let (signals, mut want) = (signals.input(), vec![0.0; 2 * n]);
            for (i, &[re, im]) in signals.as_chunks().0.iter().enumerate() {
                let spectrum = &mut want[2 * (i - i % POINTS)..];
                for k in 0..POINTS {
                    let (sin, cos) = roots[i * k % POINTS];
                    spectrum[2 * k] += re * cos - im * sin;
                    spectrum[2 * k + 1] += re * sin + im * cos;
                }
            }
            assert_close(&spectra.result(), want, 1e-6);
        }),
    }
}
