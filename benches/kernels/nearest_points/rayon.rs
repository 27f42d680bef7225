//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

const K: usize = 8;

pub fn nearest_points(
    _n: usize,
    _count: usize,
    points: &[[f32; 3]],
    queries: &[[f32; 3]],
    nearest: &mut [[u32; K]],
) {
    (queries, nearest)
        .into_par_iter()
        .for_each(|(query, nearest)| {
            let mut best = [(f32::INFINITY, 0); K];
            for (number, point) in points.iter().enumerate() {
                let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - query[axis]);
                let squared = z.mul_add(z, y.mul_add(y, x * x));
                if squared < best[K - 1].0 {
                    best[K - 1] = (squared, number as u32);
                    for i in (1..K).rev() {
                        if best[i].0 < best[i - 1].0 {
                            best.swap(i, i - 1);
                        }
                    }
                }
            }
            *nearest = best.map(|(_, number)| number);
        });
}
