//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::{PIECE, fold_in_lanes};

pub fn reduce_sum(_n: usize, x: &[f32], total: &mut [f32]) {
    let sum = |piece| fold_in_lanes(piece, 0.0, |x| x, |x, y| x + y);
    total[0] += x.par_chunks(PIECE).map(sum).sum::<f32>();
}
