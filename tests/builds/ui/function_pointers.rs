use kernel_rt::prelude::*;

#[kernel]
fn indirect(out: &mut f32) {
    let steps: [fn(f32) -> f32; 2] = [f32::abs, f32::sqrt];
    *out = steps[index() % 2](*out);
}

fn main() {}
