//! Options with random prices and terms, checked against a numerical integral.

mod kernel;

use self::kernel::{Market, black_scholes};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let n = size.pick(2003, 1 << 15, 1 << 22, 1 << 25);
    let market = Market {
        rate: 0.03,
        volatility: 0.35,
    };
    Workload {
        arguments: vec![
            int(n),
            value([market.rate, market.volatility]),
            input(&random(1, n, 20.0, 80.0)),
            input(&random(2, n, 20.0, 80.0)),
            input(&random(3, n, 0.25, 5.0)),
            output::<f32>(n),
            output::<f32>(n),
        ],
        tiling: line(n),
        bytes_moved: 20 * n,
        agreement: Agreement::Within(5e-6),
        launch: launch(move |device, [spot, strike, years, call, put]| {
            black_scholes::launch(
                device,
                n,
                market,
                spot.get(),
                strike.get(),
                years.get(),
                call.get(),
                put.get(),
            )
        }),
        verify: verify(move |[spot, strike, years, call, put]| {
            let [spot, strike, years] = [spot, strike, years].map(Contents::input);
            let [rate, volatility] = [market.rate, market.volatility].map(f64::from);
            let discounted = |i: usize| strike[i] * (-rate * years[i]).exp();
            let price = |i: usize| {
                let spread = volatility * years[i].sqrt();
                let d1 = (spot[i] / discounted(i)).ln() / spread + spread / 2.0;
                spot[i] * integrated_cdf(d1) - discounted(i) * integrated_cdf(d1 - spread)
            };
            assert_close(&call.result(), (0..n).map(price), 2e-6);
            let by_parity = |i| price(i) - spot[i] + discounted(i);
            assert_close(&put.result(), (0..n).map(by_parity), 2e-6);
        }),
    }
}

/// The normal distribution function, by Simpson's rule on the density.
fn integrated_cdf(x: f64) -> f64 {
    let density = |t: f64| (-t * t / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let h = x / 200.0;
    let mut sum = 0.5;
    for step in 0..200 {
        let t = f64::from(step) * h;
        sum += h / 6.0 * (density(t) + 4.0 * density(t + h / 2.0) + density(t + h));
    }
    sum
}
