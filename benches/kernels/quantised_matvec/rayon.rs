//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

const WORDS_PER_SCALE: usize = 4;

pub fn quantised_matvec(
    _rows: usize,
    words: usize,
    weights: &[u32],
    scales: &[f32],
    x: &[[f32; 8]],
    y: &mut [f32],
) {
    let rows = weights
        .par_chunks(words)
        .zip(scales.par_chunks(words / WORDS_PER_SCALE));
    rows.zip(y).for_each(|((weights, scales), y)| {
        *y = 0.0;
        for (i, (word, x)) in weights.iter().zip(x).enumerate() {
            let weight = |k: usize| (((word >> (4 * k)) & 15) as i32 - 8) as f32;
            let dot = (0..8).fold(0.0, |dot, k| weight(k).mul_add(x[k], dot));
            *y = scales[i / WORDS_PER_SCALE].mul_add(dot, *y);
        }
    });
}
