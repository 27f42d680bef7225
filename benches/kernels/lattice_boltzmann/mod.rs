//! Random populations, checked by pushing them to their neighbours and colliding them in `f64`.

mod kernel;

use self::kernel::{DIRECTIONS, WEIGHTS, lattice_boltzmann};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([37, 13], [256, 64], [1024; 2], [4096, 2048]);
    let (n, omega) = (width * height, 1.2f32);
    Workload {
        arguments: vec![
            int(width),
            int(height),
            value(omega),
            input(&random(1, 9 * n, 0.05, 0.2)),
            output::<f32>(9 * n),
        ],
        tiling: tiles([width, height], [32, 8], [32, 8, 1]),
        bytes_moved: 72 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [old, new]| {
            lattice_boltzmann::launch(
                device,
                [width, height],
                width,
                height,
                omega,
                old.get(),
                new.get(),
            )
        }),
        verify: verify(move |[old, new]| {
            let mut f = vec![0.0; 9 * n];
            for (i, population) in old.input().into_iter().enumerate() {
                let (q, (cx, cy)) = (i / n, DIRECTIONS[i / n]);
                let to =
                    periodic(i % n / width, cy, height) * width + periodic(i % width, cx, width);
                f[q * n + to] = population;
            }
            let c = DIRECTIONS.map(|(cx, cy)| [cx as f64, cy as f64]);
            let want = (0..9 * n).map(|i| {
                let (q, cell) = (i / n, i % n);
                let density: f64 = (0..9).map(|k| f[k * n + cell]).sum();
                let [ux, uy] = [0, 1].map(|d| {
                    (0..9)
                        .map(|k| c[k][d] * f[k * n + cell] / density)
                        .sum::<f64>()
                });
                let along = c[q][0] * ux + c[q][1] * uy;
                let series = 1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy);
                f[i] + f64::from(omega) * (f64::from(WEIGHTS[q]) * density * series - f[i])
            });
            assert_close(&new.result(), want, 1e-6);
        }),
    }
}
