//! Lennard-Jones forces in a periodic box, one thread for each atom. The force is shifted to reach zero at the cutoff.
//! Row `k` of `neighbours` holds each atom's `k`th neighbour.

use kernel_rt::prelude::*;

/// The force over the distance, given the squared distance.
fn strength(squared: f32) -> f32 {
    let inverse = 1.0 / squared;
    let sixth = inverse * inverse * inverse;
    24.0 * inverse * sixth * (2.0 * sixth - 1.0)
}

#[kernel(always_inline, fma)]
pub fn lennard_jones(
    side: f32,
    cutoff: f32,
    atoms: &[[f32; 4]],
    counts: &[u32],
    neighbours: &[u32],
    force: &mut [f32; 3],
) {
    let me = index();
    let (here, per_side, shift) = (atoms[me], 1.0 / side, strength(cutoff * cutoff));
    let mut sum = [0.0; 3];
    for k in 0..counts[me] as usize {
        let other = atoms[neighbours[k * atoms.len() + me] as usize];
        let offset = [0, 1, 2].map(|axis| {
            let apart = here[axis] - other[axis];
            apart - side * (apart * per_side).round()
        });
        let squared: f32 = offset.iter().map(|x| x * x).sum();
        if squared < cutoff * cutoff {
            let scale = strength(squared) - shift;
            for axis in 0..3 {
                sum[axis] += scale * offset[axis];
            }
        }
    }
    *force = sum;
}
