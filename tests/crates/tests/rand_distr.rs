//! Kernels that call `rand_distr`.

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand_distr::{Distribution, Exp, Normal, Poisson, UnitSphere};

fn normal(x: u64) -> u64 {
    let value: f64 = Normal::new(10.0, 2.0)
        .unwrap()
        .sample(&mut SmallRng::seed_from_u64(x));
    (value * 1000.0) as u64
}

fn exponential(x: u64) -> u64 {
    let value: f64 = Exp::new(2.0)
        .unwrap()
        .sample(&mut SmallRng::seed_from_u64(x));
    (value * 1000.0) as u64
}

fn poisson(x: u64) -> u64 {
    let count: f64 = Poisson::new(20.0)
        .unwrap()
        .sample(&mut SmallRng::seed_from_u64(x));
    count as u64
}

fn sphere(x: u64) -> u64 {
    let point: [f32; 3] = UnitSphere.sample(&mut SmallRng::seed_from_u64(x));
    point[0].to_bits() as u64
}

kernel_crates::agree!(normal, exponential, poisson, sphere);
