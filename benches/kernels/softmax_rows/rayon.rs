//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::fold_in_lanes;

pub fn softmax_rows(_rows: usize, columns: usize, x: &[f32], y: &mut [f32]) {
    y.par_chunks_mut(columns)
        .zip(x.par_chunks(columns))
        .for_each(|(y, x)| {
            let max = fold_in_lanes(x, f32::NEG_INFINITY, |x| x, f32::max);
            let weight = |x: f32| (x - max).exp();
            let scale = fold_in_lanes(x, 0.0, weight, |x, y| x + y).recip();
            y.iter_mut()
                .zip(x)
                .for_each(|(y, &x)| *y = weight(x) * scale);
        });
}
