//! Random matrices, checked against their product in `f64`.

mod kernel;

use self::kernel::matmul_naive;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    product(size.pick([45, 67, 53], [16, 64, 2048], [512; 3], [2048; 3]))
}

/// The product of an `m` x `k` matrix and a `k` x `n` one.
pub fn product([m, n, k]: [usize; 3]) -> Workload {
    Workload {
        arguments: vec![
            int(m),
            int(n),
            int(k),
            input(&random(1, m * k, -1.0, 1.0)),
            input(&random(2, k * n, -1.0, 1.0)),
            output::<f32>(m * n),
        ],
        tiling: tiles([n, m], [32, 8], [32, 8, 1]),
        bytes_moved: 4 * (m * k + k * n + m * n),
        agreement: Agreement::Within(1e-5),
        launch: launch(move |device, [a, b, c]| {
            matmul_naive::launch(device, [n, m], n, k, a.get(), b.get(), c.get())
        }),
        verify: verify(move |[a, b, c]| {
            let (a, b) = (a.input(), b.input());
            let dot = |at: usize| (0..k).map(|i| a[at / n * k + i] * b[i * n + at % n]).sum();
            assert_close(&c.result(), (0..m * n).map(dot), 2e-6);
        }),
    }
}
