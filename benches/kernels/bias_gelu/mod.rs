//! Random activations, checked against the same function written with `exp` in `f64`.

mod kernel;

use std::f64::consts::FRAC_2_PI;

use self::kernel::bias_gelu;
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    // At every size but `Tiny`, each thread takes about 47 numbers.
    let [rows, columns, blocks] = size.pick(
        [13, 203, 3],
        [31, 3072, 8],
        [512, 3072, 132],
        [16_384, 3072, 4224],
    );
    let (n, threads) = (rows * columns, blocks * 256);
    Workload {
        arguments: vec![
            int(n),
            int(columns),
            input(&random(1, columns, -1.0, 1.0)),
            input(&random(2, n, -3.0, 3.0)),
            output::<f32>(n),
        ],
        tiling: line(threads),
        bytes_moved: 8 * n + 4 * columns,
        agreement: Agreement::Within(2e-6),
        launch: launch(move |device, [bias, x, y]| {
            bias_gelu::launch(device, threads, bias.get(), x.get(), y.get())
        }),
        verify: verify(move |[bias, x, y]| {
            let gelu =
                |x: f64| x / (1.0 + (-2.0 * FRAC_2_PI.sqrt() * (x + 0.044_715 * x.powi(3))).exp());
            let biases = bias.input().into_iter().cycle();
            let want = x
                .input()
                .into_iter()
                .zip(biases)
                .map(|(x, bias)| gelu(x + bias));
            assert_close(&y.result(), want, 1e-6);
        }),
    }
}
