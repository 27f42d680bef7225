//! Diagonally dominant systems, checked by multiplying the solution out.

mod kernel;

use self::kernel::column_thomas;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let (columns, levels) = (size.pick(301, 2560, 86_400, 86_400), 63);
    let n = columns * levels;
    Workload {
        arguments: vec![
            int(columns),
            int(levels),
            input(&random(1, n, -1.0, 1.0)),
            input(&random(2, n, 3.0, 4.0)),
            input(&random(3, n, -1.0, 1.0)),
            output::<f32>(n),
            updated(&random(4, n, -1.0, 1.0)),
        ],
        tiling: line(columns),
        bytes_moved: 24 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [lower, diagonal, upper, ratio, x]| {
            column_thomas::launch(
                device,
                columns,
                lower.get(),
                diagonal.get(),
                upper.get(),
                ratio.get(),
                x.get(),
            )
        }),
        verify: verify(move |[lower, diagonal, upper, _, x]| {
            let [lower, diagonal, upper] = [lower, diagonal, upper].map(Contents::input);
            let solution = x.result();
            let at = |i: usize| solution.get(i).copied().unwrap_or(0.0);
            let row = |i: usize| {
                lower[i] * at(i.wrapping_sub(columns))
                    + diagonal[i] * at(i)
                    + upper[i] * at(i + columns)
            };
            assert_close(&x.input(), (0..n).map(row), 2e-6);
        }),
    }
}
