//! Bodies at random places, checked against the same sums in `f64`.

mod kernel;

use self::kernel::{Body, Vec3, nbody};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = size.pick(333, 1024, 8192, 131_072);
    let softening = 0.01f32;
    let bodies: Vec<Body> = bytemuck::pod_collect_to_vec(&random(1, 4 * n, 0.1, 2.0));
    Workload {
        arguments: vec![int(n), value(softening), input(&bodies), output::<Vec3>(n)],
        tiling: line(n),
        bytes_moved: 28 * n,
        agreement: Agreement::Within(1e-4),
        launch: launch(move |device, [bodies, acceleration]| {
            nbody::launch(device, n, softening, bodies.get(), acceleration.get())
        }),
        verify: verify(move |[bodies, acceleration]| {
            let bodies = bodies.input();
            let pull = |i: usize, j: usize, axis: usize| {
                let offset = [0, 1, 2].map(|d| bodies[4 * j + d] - bodies[4 * i + d]);
                let squared = offset.iter().map(|x| x * x).sum::<f64>() + f64::from(softening);
                bodies[4 * j + 3] * offset[axis] * squared.powf(-1.5)
            };
            let want = (0..3 * n).map(|at| (0..n).map(|j| pull(at / 3, j, at % 3)).sum());
            assert_close(&acceleration.result(), want, 2e-6);
        }),
    }
}
