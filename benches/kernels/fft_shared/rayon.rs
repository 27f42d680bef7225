//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

const STAGES: u32 = 9;
const POINTS: usize = 1 << STAGES;

type Signal = [[f32; 2]; POINTS];

pub fn fft_shared(twiddles: &[[f32; 2]], signals: &[Signal], spectra: &mut [Signal]) {
    (signals, spectra)
        .into_par_iter()
        .for_each(|(signal, points)| {
            for (i, &point) in signal.iter().enumerate() {
                points[i.reverse_bits() >> (usize::BITS - STAGES)] = point;
            }
            for stage in 0..STAGES {
                let half = 1 << stage;
                for group in points.chunks_exact_mut(2 * half) {
                    let (low, high) = group.split_at_mut(half);
                    for (k, (low, high)) in low.iter_mut().zip(high).enumerate() {
                        let (a, p, w) = (*low, *high, twiddles[k * (POINTS / 2 / half)]);
                        let b = [
                            p[0].mul_add(w[0], -p[1] * w[1]),
                            p[0].mul_add(w[1], p[1] * w[0]),
                        ];
                        (*low, *high) = ([a[0] + b[0], a[1] + b[1]], [a[0] - b[0], a[1] - b[1]]);
                    }
                }
            }
        });
}
