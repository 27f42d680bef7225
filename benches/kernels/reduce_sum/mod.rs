//! Random numbers, checked against their sum in `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, reduce_sum};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    // At every size but `Tiny`, each thread takes about 496 numbers.
    let (n, blocks) = size.pick(
        (10_007, 7),
        ((1 << 27) / 264, 4),
        (1 << 24, 132),
        (1 << 27, 1056),
    );
    Workload {
        arguments: vec![int(n), input(&random(1, n, 0.5, 1.5)), updated(&[0.0f32])],
        tiling: line(blocks * BLOCK),
        bytes_moved: 4 * n,
        agreement: Agreement::Within(2e-5),
        launch: launch(move |device, [x, total]| {
            reduce_sum::launch(device, Grid::new(blocks, BLOCK), x.get(), total.get())
        }),
        verify: verify(move |[x, total]| {
            assert_close(&total.result(), [x.input().iter().sum()], 2e-6);
        }),
    }
}
