//! Prices of European calls and puts, one thread for each option.

use kernel_rt::prelude::*;

#[derive(Clone, Copy, TypeInfo)]
#[repr(C)]
pub struct Market {
    pub rate: f32,
    pub volatility: f32,
}

/// The normal distribution function, by Abramowitz and Stegun 26.2.17.
fn normal_cdf(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 5] = [
        1.330_274_5,
        -1.821_255_9,
        1.781_477_9,
        -0.356_563_78,
        0.319_381_53,
    ];
    const DENSITY_AT_ZERO: f32 = 0.398_942_3;
    let t = (1.0 + 0.231_641_9 * x.abs()).recip();
    let [leading, rest @ ..] = COEFFICIENTS;
    let series = t * rest.iter().fold(leading, |sum, c| sum * t + c);
    let tail = DENSITY_AT_ZERO * (-0.5 * x * x).exp() * series;
    if x > 0.0 {
        return 1.0 - tail;
    }
    tail
}

impl Market {
    /// The call and the put.
    fn prices(self, spot: f32, strike: f32, years: f32) -> (f32, f32) {
        let spread = self.volatility * years.sqrt();
        let drift = self.rate + 0.5 * self.volatility * self.volatility;
        let d1 = ((spot / strike).ln() + drift * years) / spread;
        let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
        let discounted = strike * (-self.rate * years).exp();
        (
            spot * n1 - discounted * n2,
            discounted * (1.0 - n2) - spot * (1.0 - n1),
        )
    }
}

#[kernel(always_inline, fma)]
pub fn black_scholes(
    market: Market,
    spot: &[f32],
    strike: &[f32],
    years: &[f32],
    call: &mut f32,
    put: &mut f32,
) {
    let i = index();
    (*call, *put) = market.prices(spot[i], strike[i], years[i]);
}
