//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

type Row = [f32; 32];

pub fn attention(
    tokens: usize,
    _heads: usize,
    scale: f32,
    queries: &[Row],
    keys: &[Row],
    values: &[Row],
    out: &mut [Row],
) {
    (queries, out)
        .into_par_iter()
        .enumerate()
        .for_each(|(i, (query, out))| {
            let seen = i - i % tokens..i + 1;
            let (mut max, mut total, mut sum) = (f32::NEG_INFINITY, 0.0f32, [0.0f32; _]);
            for (key, value) in keys[seen.clone()].iter().zip(&values[seen]) {
                let score = scale
                    * query
                        .iter()
                        .zip(key)
                        .fold(0.0, |sum, (q, k)| q.mul_add(*k, sum));
                let new_max = max.max(score);
                let (decay, weight) = ((max - new_max).exp(), (score - new_max).exp());
                total = total.mul_add(decay, weight);
                for (sum, value) in sum.iter_mut().zip(value) {
                    *sum = sum.mul_add(decay, weight * value);
                }
                max = new_max;
            }
            let share = 1.0 / total;
            *out = sum.map(|sum| sum * share);
        });
}
