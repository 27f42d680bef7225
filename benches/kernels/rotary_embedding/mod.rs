//! Random features at random positions, checked in polar coordinates.

mod kernel;

use self::kernel::{PAIRS, rotary_embedding};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [heads, tokens] = size.pick([3, 7], [32, 32], [32, 1024], [32, 16_384]);
    let (width, n) = (heads * PAIRS, heads * PAIRS * tokens);
    let frequencies =
        Vec::from_iter((0..PAIRS).map(|i| 1e-4f64.powf(i as f64 / PAIRS as f64) as f32));
    Workload {
        arguments: vec![
            int(width),
            int(tokens),
            input(&random_below(1, tokens, 8192)),
            input(&frequencies),
            updated(random(2, 2 * n, -1.0, 1.0).as_chunks::<2>().0),
        ],
        tiling: tiles([width, tokens], [256, 1], [256, 1, 1]),
        bytes_moved: 16 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [positions, frequencies, pairs]| {
            rotary_embedding::launch(
                device,
                [width, tokens],
                positions.get(),
                frequencies.get(),
                pairs.get(),
            )
        }),
        verify: verify(move |[positions, _, pairs]| {
            let old = pairs.input();
            let want = old
                .as_chunks()
                .0
                .iter()
                .enumerate()
                .flat_map(|(i, &[a, b])| {
                    let turn = positions.before[i / width] as f32 * frequencies[i % PAIRS];
                    let angle = b.atan2(a) + f64::from(turn);
                    [angle.cos(), angle.sin()].map(|part| part * a.hypot(b))
                });
            assert_close(&pairs.result(), want, 1e-6);
        }),
    }
}
