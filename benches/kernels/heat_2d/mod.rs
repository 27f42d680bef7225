//! A plate of random temperatures, checked by summing the flow from each neighbour.

mod kernel;

use self::kernel::heat_2d;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([67, 45], [512, 256], [4096; 2], [8192; 2]);
    let (n, alpha) = (width * height, 0.2f32);
    Workload {
        arguments: vec![
            int(width),
            int(height),
            value(alpha),
            input(&random(1, n, 1.0, 100.0)),
            output::<f32>(n),
        ],
        tiling: tiles([width, height], [32, 8], [32, 8, 1]),
        bytes_moved: 8 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [cells, next]| {
            heat_2d::launch(
                device,
                [width, height],
                width,
                height,
                alpha,
                cells.get(),
                next.get(),
            )
        }),
        verify: verify(move |[cells, next]| {
            let (old, mut want) = (cells.input(), cells.input());
            for y in 1..height - 1 {
                for i in y * width + 1..(y + 1) * width - 1 {
                    for neighbour in [i - 1, i + 1, i - width, i + width] {
                        want[i] += f64::from(alpha) * (old[neighbour] - old[i]);
                    }
                }
            }
            assert_close(&next.result(), want, 6e-7);
        }),
    }
}
