//! Kernels that call `palette`.

use kernel_crates::unit;
use palette::{FromColor, Hsv, LinSrgb, Mix, Srgb};

fn mix(x: u64) -> u64 {
    LinSrgb::new(unit(x), 0.5, 0.25)
        .mix(LinSrgb::new(1.0, 0.0, 0.0), 0.25)
        .red
        .to_bits() as u64
}

fn linear(x: u64) -> u64 {
    let linear: LinSrgb<f32> = Srgb::new(x as u8, 10, 20).into_linear();
    linear.red.to_bits() as u64
}

fn hue(x: u64) -> u64 {
    Hsv::from_color(Srgb::new(unit(x), 0.5, 0.25))
        .hue
        .into_degrees()
        .to_bits() as u64
}

kernel_crates::agree!(mix, linear, hue);
