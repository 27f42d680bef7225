//! Atoms near the nodes of a cubic lattice, checked against all pairs in `f64`.

mod kernel;

use self::kernel::lennard_jones;
use crate::support::*;

const SPACING: f32 = 1.125;
const CUTOFF: f32 = 2.2;
/// The lists reach a little past the cutoff, as they do when they serve several steps.
const REACH: f32 = 2.4;

pub fn workload(size: Size) -> Workload {
    let nodes = size.pick(5usize, 12, 40, 80);
    let (n, side) = (nodes.pow(3), nodes as f32 * SPACING);
    let node = |i: usize| [i % nodes, i / nodes % nodes, i / nodes / nodes];
    let jitter = random(1, 3 * n, -0.1, 0.1);
    let atom = |i: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| node(i)[axis] as f32 * SPACING + jitter[3 * i + axis]);
        [x, y, z, 0.0]
    };
    // No atom is within reach of one whose node is further than the root of 5 spacings away.
    let steps = (0..125).map(|k| [k % 5 - 2, k / 5 % 5 - 2, k / 25 - 2]);
    let steps: Vec<[isize; 3]> = steps
        .filter(|step| (1..=5).contains(&step.iter().map(|x| x * x).sum::<isize>()))
        .collect();
    let (mut counts, mut neighbours) = (vec![0u32; n], vec![0u32; steps.len() * n]);
    for (me, count) in counts.iter_mut().enumerate() {
        let here = node(me);
        for step in &steps {
            let [x, y, z] = [0, 1, 2].map(|axis| periodic(here[axis], step[axis], nodes));
            let other = (z * nodes + y) * nodes + x;
            let apart = |axis: usize| {
                step[axis] as f32 * SPACING + jitter[3 * other + axis] - jitter[3 * me + axis]
            };
            if (0..3).map(|axis| apart(axis) * apart(axis)).sum::<f32>() < REACH * REACH {
                neighbours[*count as usize * n + me] = other as u32;
                *count += 1;
            }
        }
    }
    Workload {
        arguments: vec![
            int(n),
            value(side),
            value(CUTOFF),
            input(&Vec::from_iter((0..n).map(atom))),
            input(&counts),
            input(&neighbours),
            output::<[f32; 3]>(n),
        ],
        tiling: line(n),
        bytes_moved: 32 * n + 4 * counts.iter().sum::<u32>() as usize,
        agreement: Agreement::Within(1e-5),
        launch: launch(move |device, [atoms, counts, neighbours, forces]| {
            lennard_jones::launch(
                device,
                n,
                side,
                CUTOFF,
                atoms.get(),
                counts.get(),
                neighbours.get(),
                forces.get(),
            )
        }),
        verify: verify(move |[atoms, _, _, forces]| {
            let (atoms, side, cutoff) = (atoms.input(), f64::from(side), f64::from(CUTOFF));
            let strength = |r: f64| 48.0 * r.powi(-14) - 24.0 * r.powi(-8);
            let push = |i: usize, j: usize, axis: usize| {
                let offset = [0, 1, 2].map(|d| {
                    (atoms[4 * i + d] - atoms[4 * j + d] + 1.5 * side) % side - 0.5 * side
                });
                let r = offset.iter().map(|x| x * x).sum::<f64>().sqrt();
                (strength(r.min(cutoff)) - strength(cutoff)) * offset[axis]
            };
            let want = (0..3 * n).map(|at| {
                (0..n)
                    .filter(|&j| j != at / 3)
                    .map(|j| push(at / 3, j, at % 3))
                    .sum()
            });
            assert_close(&forces.result(), want, 1e-5);
        }),
    }
}
