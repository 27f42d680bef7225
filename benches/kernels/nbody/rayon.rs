//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

pub fn nbody(_n: usize, softening: f32, bodies: &[[f32; 4]], acceleration: &mut [[f32; 3]]) {
    acceleration
        .par_iter_mut()
        .zip(bodies)
        .for_each(|(acceleration, here)| {
            *acceleration = bodies.iter().fold([0.0; 3], |sum, body| {
                let offset: [f32; 3] = from_fn(|axis| body[axis] - here[axis]);
                let squared = offset.iter().fold(softening, |sum, x| x.mul_add(*x, sum));
                let pull = body[3] / (squared * squared.sqrt());
                from_fn(|axis| offset[axis].mul_add(pull, sum[axis]))
            });
        });
}
