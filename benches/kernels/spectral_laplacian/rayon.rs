//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

const NQ: usize = 4;
const LEVELS: usize = 63;

/// Something for each node of an element, by `j` and then `i`.
type Nodes<T> = [[T; NQ]; NQ];

fn contract(term: impl Fn(usize) -> (f32, f32)) -> f32 {
    (0..NQ)
        .map(term)
        .fold(0.0, |sum, (d, value)| d.mul_add(value, sum))
}

pub fn spectral_laplacian(
    d: [[f32; NQ]; NQ],
    geometry: &[Nodes<[f32; 4]>],
    p: &[Nodes<[f32; LEVELS]>],
    out: &mut [Nodes<[f32; LEVELS]>],
) {
    let nodes: [_; NQ * NQ] = from_fn(|node| (node / NQ, node % NQ));
    let planes = || [[[[0.0; LEVELS]; NQ]; NQ]; 2];
    (geometry, p, out)
        .into_par_iter()
        .for_each_init(planes, |[a, b], (geometry, p, out)| {
            for (j, i) in nodes {
                let [g11, g12, g22, wj] = geometry[j][i];
                for v in 0..LEVELS {
                    let g1 = contract(|k| (d[i][k], p[j][k][v]));
                    let g2 = contract(|k| (d[j][k], p[k][i][v]));
                    a[j][i][v] = wj * g11.mul_add(g1, g12 * g2);
                    b[j][i][v] = wj * g12.mul_add(g1, g22 * g2);
                }
            }
            for (j, i) in nodes {
                for (v, out) in out[j][i].iter_mut().enumerate() {
                    let along_i = contract(|k| (d[k][i], a[j][k][v]));
                    let along_j = contract(|k| (d[k][j], b[k][i][v]));
                    *out = -(along_i + along_j) / geometry[j][i][3];
                }
            }
        });
}
