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
        for x in (0..RADIUS).chain(width - RADIUS..width) {
            out[x] = filter(&weights, |j, i| rows[j][nearest(x + i, width)]);
        }
        let inner = &mut out[RADIUS..width - RADIUS];
        let shifted: [[_; SIDE]; SIDE] = from_fn(|j| from_fn(|i| &rows[j][i..][..inner.len()]));
        for (x, out) in inner.iter_mut().enumerate() {
            *out = filter(&weights, |j, i| shifted[j][i][x]);
        }
    });
}

#[inline(always)]
fn filter(weights: &[[f32; SIDE]; SIDE], pixel: impl Fn(usize, usize) -> f32) -> f32 {
    let mut sum = 0.0;
    for (j, weights) in weights.iter().enumerate() {
        for (i, weight) in weights.iter().enumerate() {
            sum = weight.mul_add(pixel(j, i), sum);
        }
    }
    sum
}
