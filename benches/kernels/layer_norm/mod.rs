//! Random rows, checked against the definition in `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, EPSILON, layer_norm};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [rows, columns]: [usize; 2] = size.pick([13, 203], [128, 768], [8192, 768], [65_536, 768]);
    let (n, grid) = (rows * columns, Grid::new(rows.div_ceil(BLOCK / 32), BLOCK));
    Workload {
        arguments: vec![
            int(rows),
            int(columns),
            input(&random(1, columns, 0.5, 1.5)),
            input(&random(2, columns, -1.0, 1.0)),
            input(&random(3, n, -1.0, 3.0)),
            output::<f32>(n),
        ],
        tiling: tiles([rows, 1], [BLOCK / 32, 1], [BLOCK as u32, 1, 1]),
        bytes_moved: 8 * n + 8 * columns,
        agreement: Agreement::Within(5e-6),
        launch: launch(move |device, [gain, bias, x, y]| {
            layer_norm::launch(device, grid, rows, gain.get(), bias.get(), x.get(), y.get())
        }),
        verify: verify(move |[gain, bias, x, y]| {
            let (gain, bias, mut want) = (gain.input(), bias.input(), Vec::new());
            for row in x.input().chunks(columns) {
                let [mean, square] = [1, 2]
                    .map(|power| row.iter().map(|x| x.powi(power)).sum::<f64>() / columns as f64);
                let deviation = (square - mean * mean + f64::from(EPSILON)).sqrt();
                want.extend((0..columns).map(|i| (row[i] - mean) / deviation * gain[i] + bias[i]));
            }
            assert_close(&y.result(), want, 2e-6);
        }),
    }
}
