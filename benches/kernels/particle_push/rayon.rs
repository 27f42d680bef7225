//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

fn lerp(from: [f32; 2], to: [f32; 2], t: f32) -> [f32; 2] {
    [0, 1].map(|axis| t.mul_add(to[axis] - from[axis], from[axis]))
}

pub fn particle_push(
    _n: usize,
    width: usize,
    height: usize,
    dt: f32,
    field: &[[f32; 2]],
    particles: &mut [[[f32; 2]; 2]],
) {
    particles.par_iter_mut().for_each(|[position, velocity]| {
        let [x, y] = *position;
        let (i, j) = ((x as usize).min(width - 2), (y as usize).min(height - 2));
        let along_row =
            |j: usize| lerp(field[j * width + i], field[j * width + i + 1], x - i as f32);
        let force = lerp(along_row(j), along_row(j + 1), y - j as f32);
        for (axis, len) in [width, height].into_iter().enumerate() {
            velocity[axis] = dt.mul_add(force[axis], velocity[axis]);
            position[axis] = dt
                .mul_add(velocity[axis], position[axis])
                .clamp(0.0, (len - 1) as f32);
        }
    });
}
