//! The product of a sparse matrix in CSR form and a vector, with eight lanes for each row.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 256;
pub const LANES: usize = 8;

#[kernel(always_inline, fma, block = BLOCK)]
pub fn sparse_lanes(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &[Slot<f32>]) {
    let (row, lane) = (index() / LANES, index() % LANES);
    if row >= y.len() {
        return;
    }
    let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
    let mut sum = 0.0;
    for entry in (start + lane..end).step_by(LANES) {
        sum += values[entry] * x[columns[entry] as usize];
    }
    for mask in [4, 2, 1] {
        sum += warp::shuffle_xor(sum, mask);
    }
    if lane == 0 {
        y[row].set(sum);
    }
}
