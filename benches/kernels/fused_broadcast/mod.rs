//! A random state of the atmosphere, checked against the formula written out.

mod kernel;

use self::kernel::{CV, GRAVITY, LEVELS, R, fused_broadcast};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = LEVELS * 16 * size.pick(3, 64, 5400, 5400);
    let dz = 120.0f32;
    Workload {
        arguments: vec![
            int(n),
            value(dz),
            input(&random(1, n, 0.4, 1.2)),
            input(&random(2, n, 2.0e5, 3.0e5)),
            input(&random(3, n, -60.0, 60.0)),
            input(&random(4, n, -60.0, 60.0)),
            output::<f32>(n),
        ],
        tiling: line(n),
        bytes_moved: 20 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [rho, rho_e, u, v, pressure]| {
            fused_broadcast::launch(
                device,
                n,
                dz,
                rho.get(),
                rho_e.get(),
                u.get(),
                v.get(),
                pressure.get(),
            )
        }),
        verify: verify(move |[rho, rho_e, u, v, pressure]| {
            let [rho, rho_e, u, v] = [rho, rho_e, u, v].map(Contents::input);
            let want = |i: usize| {
                let height = ((i % LEVELS) as f64 + 0.5) * f64::from(dz);
                let mechanical = (u[i] * u[i] + v[i] * v[i]) / 2.0 + f64::from(GRAVITY) * height;
                (rho_e[i] - rho[i] * mechanical) * f64::from(R) / f64::from(CV)
            };
            assert_close(&pressure.result(), (0..n).map(want), 2e-6);
        }),
    }
}
