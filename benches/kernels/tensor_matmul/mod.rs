//! The tensor-core example on random matrices, checked against their product in `f64`.

#[path = "../../../examples/tensor_matmul/kernel.rs"]
mod kernel;
#[path = "../../../examples/tensor_matmul/matrix.rs"]
mod matrix;

use self::kernel::{COLUMNS, ROWS, THREADS, grid, pitch, tensor_matmul};
use self::matrix::Matrix;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [m, n, k] = size.pick([67usize, 71, 37], [128, 256, 1024], [768; 3], [4096; 3]);
    let (a, b) = (Matrix::random(m, k, 1), Matrix::random(k, n, 2));
    let mut tiling = tiles([n, m], [COLUMNS, ROWS], [THREADS as u32, 1, 1]);
    tiling.blocks.shared_bytes = kernel::SHARED_BYTES as u32;
    Workload {
        arguments: vec![
            int(m),
            int(n),
            int(k),
            input(&a.elements),
            input(&b.elements),
            output::<f32>(m * pitch(n)),
        ],
        tiling,
        bytes_moved: 2 * (m * k + k * n) + 4 * m * n,
        agreement: Agreement::Within(1e-4),
        launch: launch(move |device, [a, b, c]| {
            tensor_matmul::launch(device, grid(m, n), m, n, k, a.get(), b.get(), c.get())
        }),
        verify: verify(move |[_, _, c]| {
            let c = bytemuck::cast_slice(&c.after);
            (0..m * n).for_each(|at| matrix::check(&a, &b, k, c, (at / n, at % n)));
        }),
    }
}
