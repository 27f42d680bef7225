//! Kernels that call `ordered_float`.

use kernel_crates::unit;
use ordered_float::{NotNan, OrderedFloat};

fn ordering(x: u64) -> u64 {
    let mut values = [unit(x), f32::NAN, unit(x >> 16), -1.0].map(OrderedFloat);
    values.sort();
    let scaled = NotNan::new(unit(x >> 8)).unwrap() * NotNan::new(3.0).unwrap();
    u64::from((values[1] + values[2]).0.to_bits()) << 32
        | u64::from(scaled.max(NotNan::new(1.0).unwrap()).to_bits())
}

kernel_crates::agree!(ordering);
