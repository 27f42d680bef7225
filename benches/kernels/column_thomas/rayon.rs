//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

/// Neighbouring columns that a task sweeps together, level by level.
const STRIP: usize = 1024;

/// For each strip, its piece of each level.
fn strips(field: &mut [f32], columns: usize) -> Vec<Vec<&mut [f32]>> {
    let mut strips: Vec<Vec<_>> = (0..columns.div_ceil(STRIP)).map(|_| Vec::new()).collect();
    for level in field.chunks_mut(columns) {
        for (strip, piece) in strips.iter_mut().zip(level.chunks_mut(STRIP)) {
            strip.push(piece);
        }
    }
    strips
}

pub fn column_thomas(
    columns: usize,
    levels: usize,
    lower: &[f32],
    diagonal: &[f32],
    upper: &[f32],
    ratio: &mut [f32],
    x: &mut [f32],
) {
    let strips = (strips(ratio, columns), strips(x, columns)).into_par_iter();
    strips.enumerate().for_each(|(strip, (mut ratio, mut x))| {
        let width = x[0].len();
        let (r, value) = (&mut [0.0f32; STRIP][..width], &mut [0.0f32; STRIP][..width]);
        for k in 0..levels {
            let first = k * columns + strip * STRIP;
            let [lower, diagonal, upper] =
                [lower, diagonal, upper].map(|field| &field[first..][..width]);
            let (ratio, x) = (&mut ratio[k][..width], &mut x[k][..width]);
            for c in 0..width {
                let inverse = lower[c].mul_add(-r[c], diagonal[c]).recip();
                r[c] = upper[c] * inverse;
                value[c] = lower[c].mul_add(-value[c], x[c]) * inverse;
                (ratio[c], x[c]) = (r[c], value[c]);
            }
        }
        for (ratio, x) in ratio.iter().zip(&mut x).rev().skip(1) {
            for ((value, ratio), x) in value.iter_mut().zip(&**ratio).zip(&mut **x) {
                *value = ratio.mul_add(-*value, *x);
                *x = *value;
            }
        }
    });
}
