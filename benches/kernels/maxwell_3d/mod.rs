//! Random fields, checked against the curl in `f64`.

mod kernel;

use self::kernel::maxwell_3d;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let shape = size.pick([37, 11, 5], [64, 32, 16], [128; 3], [256; 3]);
    let [nx, ny, nz] = shape;
    let n = nx * ny * nz;
    let field = |seed| random(seed, n, -1.0, 1.0);
    let mut tiling = tiles([nx, ny], [32, 8], [32, 8, 1]);
    (tiling.blocks.grid[2], tiling.area[1]) = (nz as u32, ny * nz);
    Workload {
        arguments: vec![
            int(nx),
            int(ny),
            int(nz),
            input(&random(1, n, 0.1, 0.5)),
            input(&field(2)),
            input(&field(3)),
            input(&field(4)),
            updated(&field(5)),
            updated(&field(6)),
            updated(&field(7)),
        ],
        tiling,
        bytes_moved: 40 * (nx - 1) * (ny - 1) * (nz - 1),
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [gain, hx, hy, hz, ex, ey, ez]| {
            maxwell_3d::launch(
                device,
                shape,
                gain.get(),
                hx.get(),
                hy.get(),
                hz.get(),
                ex.get(),
                ey.get(),
                ez.get(),
            )
        }),
        verify: verify(move |[gain, hx, hy, hz, ex, ey, ez]| {
            let (gain, h, strides) = (
                gain.input(),
                [hx, hy, hz].map(Contents::input),
                [1, nx, nx * ny],
            );
            for (axis, e) in [ex, ey, ez].into_iter().enumerate() {
                let (a, b, mut want) = ((axis + 1) % 3, (axis + 2) % 3, e.input());
                for i in (0..n).filter(|i| (0..3).all(|d| i / strides[d] % shape[d] > 0)) {
                    let slope = |of: usize, along: usize| h[of][i] - h[of][i - strides[along]];
                    want[i] += gain[i] * (slope(b, a) - slope(a, b));
                }
                assert_close(&e.result(), want, 1e-6);
            }
        }),
    }
}
