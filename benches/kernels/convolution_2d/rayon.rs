//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

const RADIUS: usize = 2;
const SIDE: usize = 2 * RADIUS + 1;

pub fn convolution_2d(
    width: usize,
    height: usize,
    weights: [[f32; SIDE]; SIDE],
    image: &[f32],
    out: &mut [f32],
) {
    let nearest = |padded: usize, len: usize| padded.saturating_sub(RADIUS).min(len - 1);
    out.par_chunks_mut(width).enumerate().for_each(|(y, out)| {
        let rows: [_; SIDE] = from_fn(|j| &image[nearest(y + j, height) * width..][..width]);
        for (x, out) in out.iter_mut().enumerate() {
            let mut sum = 0.0;
            for (weights, row) in weights.iter().zip(rows) {
                for (i, weight) in weights.iter().enumerate() {
                    sum = weight.mul_add(row[nearest(x + i, width)], sum);
                }
            }
            *out = sum;
        }
    });
}
