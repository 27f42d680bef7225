//! Adds a bias to each row and applies the `tanh` form of GELU, in a grid-stride loop.

use kernel_rt::prelude::*;

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh())
}

#[kernel(always_inline, fma)]
pub fn bias_gelu(bias: &[f32], x: &[f32], mut y: Strided<f32>) {
    let mine = x.iter().enumerate().skip(index()).step_by(thread_count());
    for (y, (i, x)) in y.iter_mut().zip(mine) {
        *y = gelu(x + bias[i % bias.len()]);
    }
}
