//! A random banded matrix with short rows, checked against the product in `f64`.

mod kernel;

use self::kernel::sparse_rows;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let rows = size.pick(301, 8192, 1 << 18, 1 << 21);
    let Pattern { starts, columns } = Pattern::random(rows, 4..28);
    Workload {
        arguments: vec![
            int(rows),
            input(&starts),
            input(&columns),
            input(&random(1, columns.len(), -1.0, 1.0)),
            input(&random(2, rows, -1.0, 1.0)),
            output::<f32>(rows),
        ],
        tiling: line(rows),
        bytes_moved: 8 * columns.len() + 12 * rows,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [starts, columns, values, x, y]| {
            sparse_rows::launch(
                device,
                rows,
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
