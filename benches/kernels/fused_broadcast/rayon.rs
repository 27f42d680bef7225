//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::PIECE;

pub fn fused_broadcast(
    _n: usize,
    dz: f32,
    rho: &[f32],
    rho_e: &[f32],
    u: &[f32],
    v: &[f32],
    pressure: &mut [f32],
) {
    const LEVELS: usize = 63;
    pressure
        .par_chunks_mut(PIECE)
        .enumerate()
        .for_each(|(piece, pressure)| {
            let first = piece * PIECE;
            let [rho, rho_e, u, v] =
                [rho, rho_e, u, v].map(|field| &field[first..][..pressure.len()]);
            for i in 0..pressure.len() {
                let level = (first + i) as u32 % LEVELS as u32;
                let height = (level as f32 + 0.5) * dz;
                let kinetic = 0.5 * u[i].mul_add(u[i], v[i] * v[i]);
                let internal = height.mul_add(-9.81, rho_e[i] / rho[i] - kinetic);
                pressure[i] = rho[i] * (287.0 / 717.5) * internal;
            }
        });
}
