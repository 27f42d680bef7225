//! A 5 x 5 filter, whose weights are a parameter. A pixel outside the image takes the value of the nearest one inside.

use kernel_rt::prelude::*;

pub const RADIUS: usize = 2;
pub type Weights = [[f32; 2 * RADIUS + 1]; 2 * RADIUS + 1];

#[kernel(always_inline, fma)]
pub fn convolution_2d(width: usize, height: usize, weights: Weights, image: &[f32], out: &mut f32) {
    let Dim3 { x, y, .. } = global_idx();
    let mut sum = 0.0;
    for (j, row) in weights.iter().enumerate() {
        let from_y = (y + j).saturating_sub(RADIUS).min(height - 1);
        for (i, weight) in row.iter().enumerate() {
            let from_x = (x + i).saturating_sub(RADIUS).min(width - 1);
            sum += weight * image[from_y * width + from_x];
        }
    }
    *out = sum;
}
