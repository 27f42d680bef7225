//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::tile;

const TILE: usize = 64;
const DEPTH: usize = 16;
const PATCH: usize = 4;
const SIDE: usize = TILE / PATCH;

type Patch = [[f32; PATCH]; PATCH];

pub fn matmul_tiled(_m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    c.par_chunks_mut(TILE * n)
        .enumerate()
        .for_each(|(band, c)| {
            for left in (0..n).step_by(TILE) {
                let mut patches = [[Patch::default(); SIDE]; SIDE];
                for start in (0..k).step_by(DEPTH) {
                    let a = tile::<TILE, DEPTH>(a, k, (band * TILE, start));
                    let b = tile::<DEPTH, TILE>(b, n, (start, left));
                    for (patches, a) in patches.iter_mut().zip(a.as_chunks().0) {
                        for (x, patch) in patches.iter_mut().enumerate() {
                            *patch = add_products(*patch, a, &b, x * PATCH);
                        }
                    }
                }
                for (y, row) in c.chunks_mut(n).enumerate() {
                    for (x, c) in row[left..].iter_mut().take(TILE).enumerate() {
                        *c = patches[y / PATCH][x / PATCH][y % PATCH][x % PATCH];
                    }
                }
            }
        });
}

fn add_products(
    mut sums: Patch,
    a: &[[f32; DEPTH]; PATCH],
    b: &[[f32; TILE]; DEPTH],
    left: usize,
) -> Patch {
    for (depth, b) in b.iter().enumerate() {
        for (sums, a) in sums.iter_mut().zip(a) {
            for (sum, b) in sums.iter_mut().zip(&b[left..][..PATCH]) {
                *sum = a[depth].mul_add(*b, *sum);
            }
        }
    }
    sums
}
