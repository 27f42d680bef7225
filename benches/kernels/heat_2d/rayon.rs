//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

pub fn heat_2d(width: usize, height: usize, alpha: f32, cells: &[f32], next: &mut [f32]) {
    next.par_chunks_mut(width)
        .enumerate()
        .for_each(|(y, next)| {
            let row = |y: usize| &cells[y * width..][..width];
            if y == 0 || y + 1 == height {
                return next.copy_from_slice(row(y));
            }
            let (above, here, below) = (row(y - 1), row(y), row(y + 1));
            (next[0], next[width - 1]) = (here[0], here[width - 1]);
            let inputs = here.windows(3).zip(&above[1..]).zip(&below[1..]);
            for (next, ((here, above), below)) in next[1..].iter_mut().zip(inputs) {
                let around = here[0] + here[2] + above + below;
                *next = alpha.mul_add(here[1].mul_add(-4.0, around), here[1]);
            }
        });
}
