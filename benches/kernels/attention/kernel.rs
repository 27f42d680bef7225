//! Causal attention with an online softmax, one thread for each query of each head.

use kernel_rt::prelude::*;

pub const HEAD: usize = 32;
pub type Row = [f32; HEAD];

#[kernel(always_inline, fma)]
pub fn attention(
    tokens: usize,
    scale: f32,
    queries: &[Row],
    keys: &[Row],
    values: &[Row],
    out: &mut Row,
) {
    let Dim3 {
        x: token, y: head, ..
    } = global_idx();
    let first = head * tokens;
    let query = queries[first + token];
    let (mut max, mut total, mut sum) = (f32::NEG_INFINITY, 0.0, [0.0; HEAD]);
    for other in first..=first + token {
        let score = scale
            * query
                .iter()
                .zip(&keys[other])
                .map(|(q, k)| q * k)
                .sum::<f32>();
        let new_max = max.max(score);
        let (decay, weight) = ((max - new_max).exp(), (score - new_max).exp());
        total = total * decay + weight;
        for (sum, value) in sum.iter_mut().zip(&values[other]) {
            *sum = *sum * decay + weight * value;
        }
        max = new_max;
    }
    let share = 1.0 / total;
    *out = sum.map(|sum| sum * share);
}
