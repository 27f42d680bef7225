//! Random rows, checked against the definition in `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, softmax_rows};
use crate::support::*;

/// The numbers of rows and of columns.
pub fn shape(size: Size) -> [usize; 2] {
    size.pick([37, 203], [64, 1024], [4096, 1024], [65_536, 1024])
}

pub fn workload(size: Size) -> Workload {
    let [rows, columns] = shape(size);
    let n = rows * columns;
    // The test's numbers are large enough to overflow `exp` unless the maximum is subtracted.
    let low = if size == Size::Tiny { 90.0 } else { -8.0 };
    let grid = Grid::new(rows.div_ceil(BLOCK / 32), BLOCK);
    Workload {
        arguments: vec![
            int(rows),
            int(columns),
            input(&random(1, n, low, low + 16.0)),
            output::<f32>(n),
        ],
        tiling: tiles([rows, 1], [BLOCK / 32, 1], [BLOCK as u32, 1, 1]),
        bytes_moved: 8 * n,
        agreement: Agreement::Within(5e-6),
        launch: launch(move |device, [x, y]| {
            softmax_rows::launch(device, grid, rows, columns, x.get(), y.get())
        }),
        verify: verify(move |[x, y]| {
            let mut want = Vec::new();
            for row in x.input().chunks(columns) {
                let total: f64 = row.iter().map(|x| x.exp()).sum();
                want.extend(row.iter().map(|x| x.exp() / total));
            }
            assert_close(&y.result(), want, 2e-6);
        }),
    }
}
