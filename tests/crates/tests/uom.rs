//! Kernels that call `uom`.

use kernel_crates::unit;
use uom::si::f32::{Length, Time};
use uom::si::{length::kilometer, time::second, velocity::meter_per_second};

fn sum(x: u64) -> u64 {
    (Length::new::<kilometer>(unit(x)) + Length::new::<kilometer>(2.0))
        .value
        .to_bits() as u64
}

fn speed(x: u64) -> u64 {
    (Length::new::<kilometer>(unit(x)) / Time::new::<second>(3.0))
        .get::<meter_per_second>()
        .to_bits() as u64
}

kernel_crates::agree!(sum, speed);
