//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

fn strength(squared: f32) -> f32 {
    let inverse = 1.0 / squared;
    let sixth = inverse * inverse * inverse;
    24.0 * inverse * sixth * sixth.mul_add(2.0, -1.0)
}

pub fn lennard_jones(
    n: usize,
    side: f32,
    cutoff: f32,
    atoms: &[[f32; 4]],
    counts: &[u32],
    neighbours: &[u32],
    forces: &mut [[f32; 3]],
) {
    let (per_side, shift) = (1.0 / side, strength(cutoff * cutoff));
    let nearest = |apart: f32| (apart * per_side).round().mul_add(-side, apart);
    forces.par_iter_mut().enumerate().for_each(|(me, force)| {
        let (here, mut sum) = (atoms[me], [0.0; 3]);
        for k in 0..counts[me] as usize {
            let other = atoms[neighbours[k * n + me] as usize];
            let offset: [f32; 3] = from_fn(|axis| nearest(here[axis] - other[axis]));
            let squared = offset.iter().fold(0.0, |sum, x| x.mul_add(*x, sum));
            if squared < cutoff * cutoff {
                let scale = strength(squared) - shift;
                sum = from_fn(|axis| scale.mul_add(offset[axis], sum[axis]));
            }
        }
        *force = sum;
    });
}
