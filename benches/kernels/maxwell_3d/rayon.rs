//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

#[expect(clippy::too_many_arguments)]
pub fn maxwell_3d(
    nx: usize,
    ny: usize,
    _nz: usize,
    gain: &[f32],
    hx: &[f32],
    hy: &[f32],
    hz: &[f32],
    ex: &mut [f32],
    ey: &mut [f32],
    ez: &mut [f32],
) {
    let rows = (
        ex.par_chunks_mut(nx),
        ey.par_chunks_mut(nx),
        ez.par_chunks_mut(nx),
    );
    rows.into_par_iter()
        .enumerate()
        .for_each(|(row, (ex, ey, ez))| {
            if row < ny || row % ny == 0 {
                return;
            }
            let [gain, x, y, z] = [gain, hx, hy, hz].map(|field| &field[row * nx..][..nx]);
            let [x_south, z_south] = [hx, hz].map(|field| &field[(row - 1) * nx..][..nx]);
            let [x_below, y_below] = [hx, hy].map(|field| &field[(row - ny) * nx..][..nx]);
            let [ex, ey, ez] = [ex, ey, ez].map(|field| &mut field[..nx]);
            for i in 1..nx {
                ex[i] = gain[i].mul_add((z[i] - z_south[i]) - (y[i] - y_below[i]), ex[i]);
                ey[i] = gain[i].mul_add((x[i] - x_below[i]) - (z[i] - z[i - 1]), ey[i]);
                ez[i] = gain[i].mul_add((y[i] - y[i - 1]) - (x[i] - x_south[i]), ez[i]);
            }
        });
}
