//! Layer normalisation, one warp for each row, in three passes.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 128;
pub const EPSILON: f32 = 1e-5;

#[kernel(always_inline, fma, block = BLOCK)]
pub fn layer_norm(rows: usize, gain: &[f32], bias: &[f32], x: &[f32], y: &[Slot<f32>]) {
    let (row, columns) = (index() / 32, gain.len());
    if row >= rows {
        return;
    }
    let x = &x[row * columns..(row + 1) * columns];
    let mine = || x.iter().skip(warp::lane()).step_by(32);
    let mean = warp::sum(mine().sum::<f32>()) / columns as f32;
    let variance = warp::sum(mine().map(|x| (x - mean) * (x - mean)).sum::<f32>()) / columns as f32;
    let scale = 1.0 / (variance + EPSILON).sqrt();
    for i in (warp::lane()..columns).step_by(32) {
        y[row * columns + i].set((x[i] - mean) * scale * gain[i] + bias[i]);
    }
}
