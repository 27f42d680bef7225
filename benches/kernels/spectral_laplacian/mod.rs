//! A random field on random elements, checked against a scatter in `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{Geometry, LEVELS, Matrix, NQ, SLAB, spectral_laplacian};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let elements = size.pick(3, 64, 5400, 5400);
    let nodes = elements * NQ * NQ;
    let (n, d) = (nodes * LEVELS, derivative_matrix());
    let geometry: Vec<Geometry> = bytemuck::pod_collect_to_vec(&random(2, 4 * nodes, 0.5, 1.5));
    let grid = Grid::new([elements, LEVELS.div_ceil(SLAB)], [SLAB, NQ, NQ]);
    Workload {
        arguments: vec![
            value(d),
            input(&geometry),
            input(&random(1, n, -1.0, 1.0)),
            output::<f32>(n),
        ],
        tiling: tiles(
            [elements, LEVELS],
            [1, SLAB],
            [SLAB, NQ, NQ].map(|len| len as u32),
        ),
        bytes_moved: 8 * n + 16 * nodes,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [geometry, p, out]| {
            spectral_laplacian::launch(device, grid, d, geometry.get(), p.get(), out.get())
        }),
        verify: verify(move |[geometry, p, out]| {
            let (geometry, p) = (geometry.input(), p.input());
            let d = d.map(|row| row.map(f64::from));
            // Each node scatters its weighted gradient along its row and its column.
            let mut want = vec![0.0; n];
            for (node, &[g11, g12, g22, wj]) in geometry.as_chunks().0.iter().enumerate() {
                let (i, j) = (node % NQ, node / NQ % NQ);
                let (row, column) = (|k| node - i + k, |k| node - j * NQ + k * NQ);
                for v in 0..LEVELS {
                    let g1: f64 = (0..NQ).map(|k| d[i][k] * p[row(k) * LEVELS + v]).sum();
                    let g2: f64 = (0..NQ).map(|k| d[j][k] * p[column(k) * LEVELS + v]).sum();
                    for k in 0..NQ {
                        want[row(k) * LEVELS + v] -= d[i][k] * wj * (g11 * g1 + g12 * g2);
                        want[column(k) * LEVELS + v] -= d[j][k] * wj * (g12 * g1 + g22 * g2);
                    }
                }
            }
            let want = (0..n).map(|point| want[point] / geometry[point / LEVELS * 4 + 3]);
            assert_close(&out.result(), want, 2e-6);
        }),
    }
}

/// Differentiates the cubic through the four Gauss-Lobatto nodes.
fn derivative_matrix() -> Matrix {
    let x = [-1.0, -0.2f64.sqrt(), 0.2f64.sqrt(), 1.0];
    let others = |i: usize| (0..NQ).filter(move |&m| m != i).map(move |m| x[i] - x[m]);
    let entry = |i: usize, k: usize| -> f64 {
        if i == k {
            others(i).map(f64::recip).sum()
        } else {
            others(i).product::<f64>() / others(k).product::<f64>() / (x[i] - x[k])
        }
    };
    std::array::from_fn(|i| std::array::from_fn(|k| entry(i, k) as f32))
}
