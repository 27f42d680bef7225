//! A random image and filter, checked against the same sums in `f64`.

mod kernel;

use std::array::from_fn;

use self::kernel::{RADIUS, Weights, convolution_2d};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([37, 13], [256, 128], [2048; 2], [8192, 4096]);
    let n = width * height;
    let weights: Weights = from_fn(|j| from_fn(|i| random(j as u64 + 2, i + 1, -1.0, 1.0)[i]));
    Workload {
        arguments: vec![
            int(width),
            int(height),
            value(weights),
            input(&random(1, n, 0.0, 1.0)),
            output::<f32>(n),
        ],
        tiling: tiles([width, height], [32, 8], [32, 8, 1]),
        bytes_moved: 8 * n,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [image, out]| {
            convolution_2d::launch(
                device,
                [width, height],
                width,
                height,
                weights,
                image.get(),
                out.get(),
            )
        }),
        verify: verify(move |[image, out]| {
            let (image, side) = (image.input(), weights.len());
            let nearest =
                |padded: usize, len: usize| padded.clamp(RADIUS, len - 1 + RADIUS) - RADIUS;
            let term = |pixel: usize, j: usize, i: usize| {
                let from =
                    nearest(pixel / width + j, height) * width + nearest(pixel % width + i, width);
                f64::from(weights[j][i]) * image[from]
            };
            let want = (0..n).map(|pixel| {
                (0..side * side)
                    .map(|k| term(pixel, k / side, k % side))
                    .sum()
            });
            assert_close(&out.result(), want, 1e-6);
        }),
    }
}
