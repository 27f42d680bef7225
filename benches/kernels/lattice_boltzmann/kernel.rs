//! One D2Q9 step on a periodic lattice: each cell pulls nine populations, and relaxes them towards equilibrium.
//! Each direction has its own plane.

use kernel_rt::prelude::*;

pub const DIRECTIONS: [(isize, isize); 9] = [
    (0, 0),
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];
pub const WEIGHTS: [f32; 9] = [
    4.0 / 9.0,
    1.0 / 9.0,
    1.0 / 9.0,
    1.0 / 9.0,
    1.0 / 9.0,
    1.0 / 36.0,
    1.0 / 36.0,
    1.0 / 36.0,
    1.0 / 36.0,
];

fn upstream(i: usize, step: isize, len: usize) -> usize {
    match step {
        1 => (i + len - 1) % len,
        -1 => (i + 1) % len,
        _ => i,
    }
}

#[kernel(always_inline, fma)]
pub fn lattice_boltzmann(
    width: usize,
    height: usize,
    omega: f32,
    old: &[f32],
    mut new: Strided<f32>,
) {
    let Dim3 { x, y, .. } = global_idx();
    let mut f = [0.0; 9];
    let (mut density, mut ux, mut uy) = (0.0, 0.0, 0.0);
    for (q, &(cx, cy)) in DIRECTIONS.iter().enumerate() {
        f[q] = old[(q * height + upstream(y, cy, height)) * width + upstream(x, cx, width)];
        density += f[q];
        ux += cx as f32 * f[q];
        uy += cy as f32 * f[q];
    }
    ux /= density;
    uy /= density;
    let at_rest = 1.0 - 1.5 * (ux * ux + uy * uy);
    for (q, &(cx, cy)) in DIRECTIONS.iter().enumerate() {
        let along = cx as f32 * ux + cy as f32 * uy;
        let equilibrium = WEIGHTS[q] * density * (at_rest + along * (3.0 + 4.5 * along));
        new[q] = f[q] + omega * (equilibrium - f[q]);
    }
}
