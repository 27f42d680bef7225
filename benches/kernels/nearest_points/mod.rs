//! Random points, checked by sorting them all. The coordinates are whole numbers, so the squared distances are exact.

mod kernel;

use self::kernel::{K, nearest_points};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [n, count] = size.pick([77, 53], [128, 2048], [4096, 2048], [1 << 18, 2048]);
    let points = |seed, len: usize| {
        let coordinates = Vec::from_iter(
            random_below(seed, 3 * len, 1024)
                .into_iter()
                .map(|x| x as f32),
        );
        input(coordinates.as_chunks::<3>().0)
    };
    Workload {
        arguments: vec![
            int(n),
            int(count),
            points(1, count),
            points(2, n),
            output::<[u32; K]>(n),
        ],
        tiling: line(n),
        bytes_moved: 12 * count + (12 + 4 * K) * n,
        agreement: Agreement::Exact,
        launch: launch(move |device, [points, queries, nearest]| {
            nearest_points::launch(device, n, points.get(), queries.get(), nearest.get())
        }),
        verify: verify(move |[points, queries, nearest]| {
            let points = points.input();
            for (query, nearest) in queries.input().chunks(3).zip(nearest.after.chunks(K)) {
                let squared = |number: usize| {
                    (0..3)
                        .map(|d| (points[3 * number + d] - query[d]).powi(2))
                        .sum::<f64>()
                };
                let mut order = Vec::from_iter(0..count as u32);
                order.sort_by_key(|&number| squared(number as usize) as u64);
                assert_eq!(nearest, &order[..K]);
            }
        }),
    }
}
