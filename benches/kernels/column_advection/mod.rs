//! Columns with random winds, checked by summing the flux through each face.

mod kernel;

use self::kernel::{FACES, LEVELS, column_advection};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let columns = size.pick(47, 1024, 86_400, 86_400);
    let (n, faces) = (columns * LEVELS, columns * FACES);
    Workload {
        arguments: vec![
            int(n),
            input(&random(1, n, 0.5, 2.0)),
            input(&random(2, faces, -1.0, 1.0)),
            input(&random(3, faces, 0.8, 1.2)),
            input(&random(4, n, 0.8, 1.2)),
            output::<f32>(n),
        ],
        tiling: line(n),
        bytes_moved: 20 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [x, w, face_jacobian, cell_jacobian, y]| {
            column_advection::launch(
                device,
                n,
                x.get(),
                w.get(),
                face_jacobian.get(),
                cell_jacobian.get(),
                y.get(),
            )
        }),
        verify: verify(move |[x, w, jf, jc, y]| {
            let [x, w, jf, jc] = [x, w, jf, jc].map(Contents::input);
            // This goes face by face, since what leaves one cell enters the next.
            let mut want = vec![0.0; n];
            for c in 0..columns {
                for f in 1..LEVELS {
                    let (above, face) = (c * LEVELS + f, c * FACES + f);
                    let (first, weights) = if f == 1 || (w[face] <= 0.0 && f != LEVELS - 1) {
                        (above - 1, [4.0, 10.0, -2.0])
                    } else {
                        (above - 2, [-2.0, 10.0, 4.0])
                    };
                    let sum: f64 = (0..3).map(|s| weights[s] * x[first + s]).sum();
                    let flux = jf[face] * w[face] * sum / 12.0;
                    want[above - 1] += flux / jc[above - 1];
                    want[above] -= flux / jc[above];
                }
            }
            assert_close(&y.result(), want, 2e-6);
        }),
    }
}
