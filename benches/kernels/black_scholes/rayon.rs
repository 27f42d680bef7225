//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

use crate::PIECE;

fn normal_cdf(x: f32) -> f32 {
    let t = 0.231_641_9f32.mul_add(x.abs(), 1.0).recip();
    let rest = [-1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53];
    let series = t * rest
        .into_iter()
        .fold(1.330_274_5f32, |sum, c| sum.mul_add(t, c));
    let tail = 0.398_942_3 * (-0.5 * x * x).exp() * series;
    if x > 0.0 { 1.0 - tail } else { tail }
}

pub fn black_scholes(
    _n: usize,
    [rate, volatility]: [f32; 2],
    spot: &[f32],
    strike: &[f32],
    years: &[f32],
    call: &mut [f32],
    put: &mut [f32],
) {
    let drift = rate + 0.5 * volatility * volatility;
    let options = (spot, strike, years, call, put)
        .into_par_iter()
        .with_min_len(PIECE);
    options.for_each(|(&spot, &strike, &years, call, put)| {
        let spread = volatility * years.sqrt();
        let d1 = drift.mul_add(years, (spot / strike).ln()) / spread;
        let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
        let discounted = strike * (-rate * years).exp();
        *call = spot.mul_add(n1, -discounted * n2);
        *put = discounted.mul_add(1.0 - n2, -spot * (1.0 - n1));
    });
}
