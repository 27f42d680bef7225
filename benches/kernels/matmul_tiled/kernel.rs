//! C = A B through shared memory. A block computes 64 x 64 of C, and each thread keeps 4 x 4 of
//! that in registers. A is m x k, B is k x n, and all are row-major.

use kernel_rt::prelude::*;
use std::array::from_fn;

pub const TILE: usize = 64;
const DEPTH: usize = 16;
const PATCH: usize = 4;
pub const SIDE: usize = TILE / PATCH;
const THREADS: usize = SIDE * SIDE;
/// A's tile is stored transposed. The padding spreads those stores over the banks.
const A_PITCH: usize = TILE + 4;

struct Matrix<'a> {
    data: &'a [f32],
    rows: usize,
    columns: usize,
}

impl Matrix<'_> {
    fn get_or_zero(&self, row: usize, column: usize) -> f32 {
        if row < self.rows && column < self.columns {
            self.data[row * self.columns + column]
        } else {
            0.0
        }
    }
}

fn fragment(tile: &[Slot<f32>], start: usize) -> [f32; PATCH] {
    from_fn(|i| tile[start + i].get())
}

fn add_outer_product(sums: &mut [[f32; PATCH]; PATCH], a: [f32; PATCH], b: [f32; PATCH]) {
    for (row, a) in sums.iter_mut().zip(a) {
        for (sum, b) in row.iter_mut().zip(b) {
            *sum += a * b;
        }
    }
}

#[kernel(always_inline, fma, block = (16, 16))]
pub fn matmul_tiled(m: usize, n: usize, k: usize, a: &[f32], b: &[f32], c: &[Slot<f32>]) {
    let a = Matrix {
        data: a,
        rows: m,
        columns: k,
    };
    let b = Matrix {
        data: b,
        rows: k,
        columns: n,
    };
    let a_tile = shared::<f32, { DEPTH * A_PITCH }>();
    let b_tile = shared::<f32, { DEPTH * TILE }>();
    let Dim3 { x, y, .. } = thread_idx();
    let (top, left) = (block_idx().y * TILE, block_idx().x * TILE);

    let mut sums = [[0.0; PATCH]; PATCH];
    for start in (0..k).step_by(DEPTH) {
        for pass in 0..TILE * DEPTH / THREADS {
            let e = pass * THREADS + y * SIDE + x;
            let (row, depth) = (e / DEPTH, e % DEPTH);
            a_tile[depth * A_PITCH + row].set(a.get_or_zero(top + row, start + depth));
            b_tile[e].set(b.get_or_zero(start + e / TILE, left + e % TILE));
        }
        sync_threads();
        for depth in 0..DEPTH {
            let a_part = fragment(a_tile, depth * A_PITCH + y * PATCH);
            let b_part = fragment(b_tile, depth * TILE + x * PATCH);
            add_outer_product(&mut sums, a_part, b_part);
        }
        sync_threads();
    }

    for (i, sums) in sums.iter().enumerate() {
        for (j, &sum) in sums.iter().enumerate() {
            let (row, column) = (top + y * PATCH + i, left + x * PATCH + j);
            if row < m && column < n {
                c[row * n + column].set(sum);
            }
        }
    }
}
