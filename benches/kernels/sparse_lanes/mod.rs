//! A random banded matrix with longer rows, checked against the product in `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, LANES, sparse_lanes};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let rows = size.pick(77, 2048, 1 << 16, 1 << 19);
    let Pattern { starts, columns } = Pattern::random(rows, 16..112);
    let grid = Grid::new((rows * LANES).div_ceil(BLOCK), BLOCK);
    Workload {
        arguments: vec![
            int(rows),
            input(&starts),
            input(&columns),
            input(&random(1, columns.len(), -1.0, 1.0)),
            input(&random(2, rows, -1.0, 1.0)),
            output::<f32>(rows),
        ],
        tiling: line(rows * LANES),
        bytes_moved: 8 * columns.len() + 12 * rows,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [starts, columns, values, x, y]| {
            sparse_lanes::launch(
                device,
                grid,
                starts.get(),
                columns.get(),
                values.get(),
                x.get(),
                y.get(),
            )
        }),
        verify: verify(assert_product),
    }
}
