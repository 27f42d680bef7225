//! C = A B with one thread for each element of C. A is m x k, B is k x n, and all are row-major.

use kernel_rt::prelude::*;

#[kernel(always_inline, fma)]
pub fn matmul_naive(n: usize, k: usize, a: &[f32], b: &[f32], c: &mut f32) {
    let Dim3 {
        x: column, y: row, ..
    } = global_idx();
    let a_row = &a[row * k..][..k];
    *c = a_row
        .iter()
        .enumerate()
        .map(|(i, a)| a * b[i * n + column])
        .sum();
}
