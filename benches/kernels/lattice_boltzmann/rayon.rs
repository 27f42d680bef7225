//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

const CX: [f32; 9] = [0.0, 1.0, 0.0, -1.0, 0.0, 1.0, -1.0, -1.0, 1.0];
const CY: [f32; 9] = [0.0, 0.0, 1.0, 0.0, -1.0, 1.0, 1.0, -1.0, -1.0];
const WEIGHTS: [f32; 9] = [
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

fn upstream(i: usize, step: f32, len: usize) -> usize {
    match step {
        1.0 => (i + len - 1) % len,
        -1.0 => (i + 1) % len,
        _ => i,
    }
}

pub fn lattice_boltzmann(width: usize, height: usize, omega: f32, old: &[f32], new: &mut [f32]) {
    let mut planes = Vec::from_iter(
        new.chunks_mut(width * height)
            .map(|plane| plane.chunks_mut(width)),
    );
    let rows = (0..height).map(|_| from_fn(|q| planes[q].next().expect("a plane has every row")));
    let rows: Vec<[&mut [f32]; 9]> = rows.collect();
    rows.into_par_iter().enumerate().for_each(|(y, new)| {
        let old: [_; 9] =
            from_fn(|q| &old[(q * height + upstream(y, CY[q], height)) * width..][..width]);
        for x in [0, width - 1] {
            let f = collide(from_fn(|q| old[q][upstream(x, CX[q], width)]), omega);
            (0..9).for_each(|q| new[q][x] = f[q]);
        }
        let inner = width - 2;
        let old: [_; 9] = from_fn(|q| &old[q][upstream(1, CX[q], width)..][..inner]);
        let new = new.map(|row| &mut row[1..][..inner]);
        for x in 0..inner {
            let f = collide(from_fn(|q| old[q][x]), omega);
            (0..9).for_each(|q| new[q][x] = f[q]);
        }
    });
}

#[inline(always)]
fn collide(mut f: [f32; 9], omega: f32) -> [f32; 9] {
    let (mut density, mut ux, mut uy) = (0.0, 0.0, 0.0);
    for q in 0..9 {
        (density, ux, uy) = (
            density + f[q],
            CX[q].mul_add(f[q], ux),
            CY[q].mul_add(f[q], uy),
        );
    }
    let (ux, uy) = (ux / density, uy / density);
    let at_rest = ux.mul_add(ux, uy * uy).mul_add(-1.5, 1.0);
    for q in 0..9 {
        let along = CX[q].mul_add(ux, CY[q] * uy);
        let series = along.mul_add(along.mul_add(4.5, 3.0), at_rest);
        f[q] = omega.mul_add((WEIGHTS[q] * density).mul_add(series, -f[q]), f[q]);
    }
    f
}
