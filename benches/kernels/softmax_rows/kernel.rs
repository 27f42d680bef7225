//! Softmax along each row of a matrix, one warp for each row, in three passes.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 128;

fn warp_max(mut value: f32) -> f32 {
    for mask in [16, 8, 4, 2, 1] {
        value = value.max(warp::shuffle_xor(value, mask));
    }
    value
}

#[kernel(always_inline, fma, block = 128)]
pub fn softmax_rows(rows: usize, columns: usize, x: &[f32], y: &[Slot<f32>]) {
    let row = index() / 32;
    if row >= rows {
        return; // The whole warp returns together.
    }
    let x = &x[row * columns..][..columns];
    let y = &y[row * columns..][..columns];
    let mine = || (warp::lane()..columns).step_by(32);

    let max = warp_max(mine().map(|i| x[i]).fold(f32::NEG_INFINITY, f32::max));
    let weight = |i: usize| (x[i] - max).exp();
    let scale = warp::sum(mine().map(weight).sum::<f32>()).recip();
    for i in mine() {
        y[i].set(weight(i) * scale);
    }
}
