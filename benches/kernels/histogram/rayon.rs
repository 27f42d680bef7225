//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

use crate::PIECE;

pub fn histogram(_n: usize, words: &[u32], counts: &mut [u32]) {
    let count = |words: &[u32]| {
        let mut bins = [0u32; 256];
        for word in words {
            for byte in word.to_le_bytes() {
                bins[usize::from(byte)] += 1;
            }
        }
        bins
    };
    let add = |x: [u32; 256], y: [u32; 256]| from_fn(|bin| x[bin] + y[bin]);
    let bins = words
        .par_chunks(4 * PIECE)
        .map(count)
        .reduce(|| [0; 256], add);
    counts
        .iter_mut()
        .zip(bins)
        .for_each(|(count, more)| *count += more);
}
