//! Random weights and scales, checked by expanding the matrix to `f64`.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, WORDS_PER_SCALE, quantised_matvec};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [rows, words]: [usize; 2] = size.pick([13, 76], [64, 1024], [2048, 1024], [32_768, 1024]);
    let (n, grid) = (rows * words, Grid::new(rows.div_ceil(BLOCK / 32), BLOCK));
    Workload {
        arguments: vec![
            int(rows),
            int(words),
            input(&random_words(1, n)),
            input(&random(2, n / WORDS_PER_SCALE, 0.01, 0.1)),
            input(random(3, 8 * words, -1.0, 1.0).as_chunks::<8>().0),
            output::<f32>(rows),
        ],
        tiling: tiles([rows, 1], [BLOCK / 32, 1], [BLOCK as u32, 1, 1]),
        bytes_moved: 5 * n + 32 * words + 4 * rows,
        agreement: Agreement::Within(1e-5),
        launch: launch(move |device, [weights, scales, x, y]| {
            quantised_matvec::launch(device, grid, weights.get(), scales.get(), x.get(), y.get())
        }),
        verify: verify(move |[weights, scales, x, y]| {
            let (scales, x) = (scales.input(), x.input());
            let bytes = weights.before.iter().flat_map(|word| word.to_le_bytes());
            let nibbles = bytes.flat_map(|byte| [byte % 16, byte / 16]).enumerate();
            let matrix =
                Vec::from_iter(nibbles.map(|(i, nibble)| {
                    (f64::from(nibble) - 8.0) * scales[i / (8 * WORDS_PER_SCALE)]
                }));
            let want = matrix
                .chunks(x.len())
                .map(|row| row.iter().zip(&x).map(|(a, b)| a * b).sum());
            assert_close(&y.result(), want, 2e-6);
        }),
    }
}
