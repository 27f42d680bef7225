//! Rotates each pair of features by its token's position times its frequency. A row holds all of a token's heads.

use kernel_rt::prelude::*;

/// The number of pairs in a head.
pub const PAIRS: usize = 64;

#[kernel(always_inline, fma)]
pub fn rotary_embedding(positions: &[u32], frequencies: &[f32], pair: &mut [f32; 2]) {
    let Dim3 { x, y: token, .. } = global_idx();
    let (sin, cos) = (positions[token] as f32 * frequencies[x % PAIRS]).sin_cos();
    let [a, b] = *pair;
    *pair = [a * cos - b * sin, a * sin + b * cos];
}
