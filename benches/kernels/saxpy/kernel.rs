//! Computes `y += a * x`. A kernel can hardly do less, so this measures overhead.

use kernel_rt::prelude::*;

#[kernel(always_inline, fma)]
pub fn saxpy(a: f32, x: &[f32], y: &mut f32) {
    *y += a * x[index()];
}
