//! Particles at random places in a random field, checked by weighting the four nearest nodes in `f64`.

mod kernel;

use self::kernel::{Particle, particle_push};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = size.pick(1001, 1 << 15, 1 << 21, 1 << 24);
    let ([width, height], dt) = (
        size.pick([13, 7], [256, 128], [256, 128], [256, 128]),
        0.25f32,
    );
    let particle = |&[x, y, u, v]: &[f32; 4]| Particle {
        position: [x * (width - 1) as f32, y * (height - 1) as f32],
        velocity: [u - 0.5, v - 0.5],
    };
    Workload {
        arguments: vec![
            int(n),
            int(width),
            int(height),
            value(dt),
            input(random(1, 2 * width * height, -4.0, 4.0).as_chunks::<2>().0),
            updated(&Vec::from_iter(
                random(2, 4 * n, 0.0, 1.0)
                    .as_chunks()
                    .0
                    .iter()
                    .map(particle),
            )),
        ],
        tiling: line(n),
        bytes_moved: 32 * n,
        agreement: Agreement::Within(1e-6),
        launch: launch(move |device, [field, particles]| {
            particle_push::launch(device, n, width, height, dt, field.get(), particles.get())
        }),
        verify: verify(move |[field, particles]| {
            let (field, old, dt) = (field.input(), particles.input(), f64::from(dt));
            let want = old.as_chunks().0.iter().flat_map(|&[x, y, mut u, mut v]| {
                for j in y as usize..height.min(y as usize + 2) {
                    for i in x as usize..width.min(x as usize + 2) {
                        let weight = (1.0 - (x - i as f64).abs()) * (1.0 - (y - j as f64).abs());
                        u += dt * weight * field[2 * (j * width + i)];
                        v += dt * weight * field[2 * (j * width + i) + 1];
                    }
                }
                let inside = |place: f64, len: usize| place.clamp(0.0, (len - 1) as f64);
                [inside(x + dt * u, width), inside(y + dt * v, height), u, v]
            });
            assert_close(&particles.result(), want, 3e-7);
        }),
    }
}
