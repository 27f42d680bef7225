//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

pub fn rotary_embedding(
    width: usize,
    _tokens: usize,
    positions: &[u32],
    frequencies: &[f32],
    pairs: &mut [[f32; 2]],
) {
    pairs
        .par_chunks_mut(width)
        .zip(positions)
        .for_each(|(token, &position)| {
            for head in token.chunks_mut(frequencies.len()) {
                for (pair, frequency) in head.iter_mut().zip(frequencies) {
                    let ((sin, cos), [a, b]) = ((position as f32 * frequency).sin_cos(), *pair);
                    *pair = [a.mul_add(cos, -b * sin), a.mul_add(sin, b * cos)];
                }
            }
        });
}
