//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

pub fn sparse_rows(
    _rows: usize,
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: &mut [f32],
) {
    y.par_iter_mut()
        .zip(starts.par_windows(2))
        .for_each(|(y, ends)| {
            let row = ends[0] as usize..ends[1] as usize;
            let entries = values[row.clone()].iter().zip(&columns[row]);
            *y = entries.fold(0.0, |sum, (value, &column)| {
                value.mul_add(x[column as usize], sum)
            });
        });
}
