//! The eight points that are nearest to each query, by brute force. Each thread keeps a sorted list of the best so far.

use kernel_rt::prelude::*;

pub const K: usize = 8;

#[kernel(always_inline, fma)]
pub fn nearest_points(points: &[[f32; 3]], queries: &[[f32; 3]], nearest: &mut [u32; K]) {
    let query = queries[index()];
    let mut best = [(f32::INFINITY, 0); K];
    for (number, point) in points.iter().enumerate() {
        let squared: f32 = point
            .iter()
            .zip(query)
            .map(|(p, q)| (p - q) * (p - q))
            .sum();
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
}
