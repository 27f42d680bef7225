//! Random vectors, checked against the same arithmetic in `f64`.

mod kernel;

use self::kernel::saxpy;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = size.pick(3001, 1 << 16, 1 << 24, 1 << 26);
    let a = 1.7f32;
    Workload {
        arguments: vec![
            int(n),
            value(a),
            input(&random(1, n, -1.0, 1.0)),
            updated(&random(2, n, -1.0, 1.0)),
        ],
        tiling: line(n),
        bytes_moved: 12 * n,
        agreement: Agreement::Within(1e-6),
        launch: launch(move |device, [x, y]| saxpy::launch(device, n, a, x.get(), y.get())),
        verify: verify(move |[x, y]| {
            let (x, old) = (x.input(), y.input());
            let want = (0..n).map(|i| f64::from(a) * x[i] + old[i]);
            assert_close(&y.result(), want, 1e-6);
        }),
    }
}
