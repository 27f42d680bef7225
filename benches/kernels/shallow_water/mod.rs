//! Random depths and momenta, checked by moving each face's flux from one cell to the next.

mod kernel;

use self::kernel::{GRAVITY, shallow_water};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([37, 13], [256, 64], [1024; 2], [4096, 2048]);
    let (n, ratio) = (width * height, 0.05);
    let field = |seed, low, high| {
        input(&Vec::from_iter(
            random(seed, n, low, high).into_iter().map(f64::from),
        ))
    };
    Workload {
        arguments: vec![
            int(width),
            int(height),
            value(ratio),
            field(1, 1.0, 2.0),
            field(2, -1.0, 1.0),
            field(3, -1.0, 1.0),
            output::<f64>(n),
            output::<f64>(n),
            output::<f64>(n),
        ],
        tiling: tiles([width, height], [32, 8], [32, 8, 1]),
        bytes_moved: 48 * n,
        agreement: Agreement::WithinF64(1e-14),
        launch: launch(move |device, [h, hu, hv, new_h, new_hu, new_hv]| {
            shallow_water::launch(
                device,
                [width, height],
                ratio,
                h.get(),
                hu.get(),
                hv.get(),
                new_h.get(),
                new_hu.get(),
                new_hv.get(),
            )
        }),
        verify: verify(move |[h, hu, hv, new_h, new_hu, new_hv]| {
            let old =
                [h, hu, hv].map(|field| bytemuck::pod_collect_to_vec::<u32, f64>(&field.before));
            for (k, new) in [new_h, new_hu, new_hv].into_iter().enumerate() {
                let mut want = old[k].clone();
                for low in 0..n {
                    let east = low / width * width + (low + 1) % width;
                    for (momentum, high) in [(1, east), (2, (low + width) % n)] {
                        let velocity = |i: usize| old[momentum][i] / old[0][i];
                        let speed = |i: usize| velocity(i).abs() + (GRAVITY * old[0][i]).sqrt();
                        let pressure =
                            |i: usize| f64::from(k == momentum) * GRAVITY * old[0][i].powi(2) / 2.0;
                        let flux = |i: usize| old[k][i] * velocity(i) + pressure(i);
                        let damping = speed(low).max(speed(high)) * (old[k][high] - old[k][low]);
                        let moved = ratio * (flux(low) + flux(high) - damping) / 2.0;
                        want[low] -= moved;
                        want[high] += moved;
                    }
                }
                assert_close(&bytemuck::pod_collect_to_vec(&new.after), want, 1e-14);
            }
        }),
    }
}
