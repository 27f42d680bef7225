//! The product of a matrix of 4-bit weights and a vector, one warp for each row.
//! A word holds eight weights, each offset by 8, and four words share a scale.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 128;
pub const WORDS_PER_SCALE: usize = 4;

#[kernel(always_inline, fma, block = BLOCK)]
pub fn quantised_matvec(weights: &[u32], scales: &[f32], x: &[[f32; 8]], y: &[Slot<f32>]) {
    let (row, words) = (index() / 32, x.len());
    if row >= y.len() {
        return;
    }
    let mut sum = 0.0;
    for i in (warp::lane()..words).step_by(32) {
        let at = row * words + i;
        let word = weights[at];
        let mut dot = 0.0;
        for (k, x) in x[i].iter().enumerate() {
            dot += (((word >> (4 * k)) & 15) as i32 - 8) as f32 * x;
        }
        sum += scales[at / WORDS_PER_SCALE] * dot;
    }
    let sum = warp::sum(sum);
    if warp::lane() == 0 {
        y[row].set(sum);
    }
}
