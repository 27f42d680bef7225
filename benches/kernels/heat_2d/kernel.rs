//! One explicit step of the heat equation with a 5-point stencil. The edges keep their values.

use kernel_rt::prelude::*;
use std::ops::Index;

struct Plate<'a> {
    cells: &'a [f32],
    width: usize,
}

impl Index<(usize, usize)> for Plate<'_> {
    type Output = f32;
    fn index(&self, (x, y): (usize, usize)) -> &f32 {
        &self.cells[y * self.width + x]
    }
}

fn is_inner(i: usize, len: usize) -> bool {
    i > 0 && i + 1 < len
}

#[kernel(always_inline, fma)]
pub fn heat_2d(width: usize, height: usize, alpha: f32, cells: &[f32], next: &mut f32) {
    let Dim3 { x, y, .. } = global_idx();
    let u = Plate { cells, width };
    let centre = u[(x, y)];
    *next = if is_inner(x, width) && is_inner(y, height) {
        let around = u[(x - 1, y)] + u[(x + 1, y)] + u[(x, y - 1)] + u[(x, y + 1)];
        centre + alpha * (around - 4.0 * centre)
    } else {
        centre
    };
}
