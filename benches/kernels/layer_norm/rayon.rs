//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::fold_in_lanes;

pub fn layer_norm(
    _rows: usize,
    columns: usize,
    gain: &[f32],
    bias: &[f32],
    x: &[f32],
    y: &mut [f32],
) {
    x.par_chunks(columns)
        .zip(y.par_chunks_mut(columns))
        .for_each(|(x, y)| {
            let mean = fold_in_lanes(x, 0.0, |x| x, |a, b| a + b) / columns as f32;
            let squares = fold_in_lanes(x, 0.0, |x| (x - mean) * (x - mean), |a, b| a + b);
            let scale = 1.0 / (squares / columns as f32 + 1e-5).sqrt();
            for (((y, x), gain), bias) in y.iter_mut().zip(x).zip(gain).zip(bias) {
                *y = ((x - mean) * scale).mul_add(*gain, *bias);
            }
        });
}
