//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::tile;

pub fn transpose(width: usize, height: usize, input: &[f32], output: &mut [f32]) {
    const SQUARE: usize = 32;
    output
        .par_chunks_mut(SQUARE * height)
        .enumerate()
        .for_each(|(band, output)| {
            for top in (0..height).step_by(SQUARE) {
                let square = tile::<SQUARE, SQUARE>(input, width, (top, band * SQUARE));
                for (x, row) in output.chunks_mut(height).enumerate() {
                    for (to, from) in row[top..].iter_mut().zip(&square) {
                        *to = from[x];
                    }
                }
            }
        });
}
