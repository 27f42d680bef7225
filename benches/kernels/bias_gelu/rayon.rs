//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (0.044_715 * x * x).mul_add(x, x)).tanh())
}

pub fn bias_gelu(_n: usize, columns: usize, bias: &[f32], x: &[f32], y: &mut [f32]) {
    x.par_chunks(columns)
        .zip(y.par_chunks_mut(columns))
        .for_each(|(x, y)| {
            for ((y, x), bias) in y.iter_mut().zip(x).zip(bias) {
                *y = gelu(x + bias);
            }
        });
}
