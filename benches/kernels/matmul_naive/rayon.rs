//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

pub fn matmul_naive(_m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    c.par_chunks_mut(n).zip(a.par_chunks(k)).for_each(|(c, a)| {
        for (column, c) in c.iter_mut().enumerate() {
            let terms = a.iter().zip(b[column..].iter().step_by(n));
            *c = terms.fold(0.0, |sum, (a, b)| a.mul_add(*b, sum));
        }
    });
}
