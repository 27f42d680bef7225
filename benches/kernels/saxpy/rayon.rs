//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::PIECE;

pub fn saxpy(_n: usize, a: f32, x: &[f32], y: &mut [f32]) {
    let pieces = y.par_chunks_mut(PIECE).zip(x.par_chunks(PIECE));
    pieces.for_each(|(y, x)| {
        y.iter_mut()
            .zip(x)
            .for_each(|(y, x)| *y = a.mul_add(*x, *y))
    });
}
