//! The product of a sparse matrix in CSR form and a vector, one thread for each row.

use kernel_rt::prelude::*;

#[kernel(always_inline, fma)]
pub fn sparse_rows(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut f32) {
    let row = index();
    let mut sum = 0.0;
    for entry in starts[row] as usize..starts[row + 1] as usize {
        sum += values[entry] * x[columns[entry] as usize];
    }
    *y = sum;
}
