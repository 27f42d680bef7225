//! Random queries, keys and values, checked against the definition in `f64`.

mod kernel;

use self::kernel::{HEAD, Row, attention};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [tokens, heads] = size.pick([37, 2], [128, 4], [256, 32], [512, 256]);
    let (n, scale) = (tokens * heads, (HEAD as f32).sqrt().recip());
    let rows = |seed| input(random(seed, n * HEAD, -2.0, 2.0).as_chunks::<HEAD>().0);
    Workload {
        arguments: vec![
            int(tokens),
            int(heads),
            value(scale),
            rows(1),
            rows(2),
            rows(3),
            output::<Row>(n),
        ],
        tiling: tiles([tokens, heads], [128, 1], [128, 1, 1]),
        bytes_moved: 4 * size_of::<Row>() * n,
        agreement: Agreement::Within(1e-5),
        launch: launch(move |device, [queries, keys, values, out]| {
            attention::launch(
                device,
                [tokens, heads],
                tokens,
                scale,
                queries.get(),
                keys.get(),
                values.get(),
                out.get(),
            )
        }),
        verify: verify(move |[queries, keys, values, out]| {
            let [queries, keys, values] = [queries, keys, values].map(Contents::input);
            let mut want = Vec::new();
            for i in 0..n {
                let score = |j: usize| {
                    (0..HEAD)
                        .map(|d| queries[i * HEAD + d] * keys[j * HEAD + d])
                        .sum::<f64>()
                };
                let weights = Vec::from_iter(
                    (i - i % tokens..=i).map(|j| (j, (f64::from(scale) * score(j)).exp())),
                );
                let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
                want.extend((0..HEAD).map(|d| {
                    weights
                        .iter()
                        .map(|(j, weight)| weight * values[j * HEAD + d] / total)
                        .sum::<f64>()
                }));
            }
            assert_close(&out.result(), want, 3e-6);
        }),
    }
}
