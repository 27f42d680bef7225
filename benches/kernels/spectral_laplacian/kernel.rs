//! The weak horizontal Laplacian on spectral elements of 4 x 4 nodes. A block takes 16 levels of
//! one element. Levels are the fastest index, then `i`, `j` and the element.

use bytemuck::{Pod, Zeroable};
use kernel_rt::prelude::*;

pub const NQ: usize = 4;
pub const LEVELS: usize = 63;
pub const SLAB: usize = 16;

pub type Matrix = [[f32; NQ]; NQ];

/// One node's inverse metric, and its quadrature weight times its Jacobian.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Geometry {
    g11: f32,
    g12: f32,
    g22: f32,
    wj: f32,
}

impl Geometry {
    fn raise(&self, (a, b): (f32, f32)) -> (f32, f32) {
        (self.g11 * a + self.g12 * b, self.g12 * a + self.g22 * b)
    }
}

/// One level of the element, in shared memory.
struct Plane<'a> {
    slots: &'a [Slot<f32>; NQ * NQ * SLAB],
    level: usize,
}

impl Plane<'_> {
    fn node(&self, i: usize, j: usize) -> &Slot<f32> {
        &self.slots[(j * NQ + i) * SLAB + self.level]
    }
}

fn contract(term: impl Fn(usize) -> f32) -> f32 {
    (0..NQ).map(term).sum()
}

/// `d` is the derivative matrix, by rows.
#[kernel(always_inline, fma, block = (16, 4, 4))]
pub fn spectral_laplacian(d: Matrix, geometry: &[Geometry], p: &[f32], out: &[Slot<f32>]) {
    let Dim3 {
        x: level,
        y: i,
        z: j,
    } = thread_idx();
    let node = (block_idx().x * NQ + j) * NQ + i;
    let v = block_idx().y * SLAB + level;
    let point = node * LEVELS + v;
    // Threads above the top level hold zeros, and still reach the barriers.
    let live = v < LEVELS;

    let plane = |slots| Plane { slots, level };
    let field = plane(shared());
    let (a, b) = (plane(shared()), plane(shared()));

    field.node(i, j).set(if live { p[point] } else { 0.0 });
    sync_threads();

    let g = geometry[node];
    let (u1, u2) = g.raise((
        contract(|k| d[i][k] * field.node(k, j).get()),
        contract(|k| d[j][k] * field.node(i, k).get()),
    ));
    a.node(i, j).set(g.wj * u1);
    b.node(i, j).set(g.wj * u2);
    sync_threads();

    if live {
        let along_i = contract(|k| d[k][i] * a.node(k, j).get());
        let along_j = contract(|k| d[k][j] * b.node(i, k).get());
        out[point].set(-(along_i + along_j) / g.wj);
    }
}
