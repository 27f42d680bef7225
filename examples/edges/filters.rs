//! The kernels that find the edges: conversion to grey, a Gaussian blur and the Sobel operator.

use std::time::Instant;

use kernel_rt::prelude::*;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// A grey picture with one thread for each pixel, whose border repeats outward.
struct Plane<'a>(&'a [f32]);

impl Plane<'_> {
    /// The value at an offset from this thread's pixel.
    fn near(&self, dx: isize, dy: isize) -> f32 {
        let (here, size) = (global_idx(), global_dim());
        let x = here.x.saturating_add_signed(dx).min(size.x - 1);
        let y = here.y.saturating_add_signed(dy).min(size.y - 1);
        self.0[y * size.x + x]
    }
}

#[kernel(always_inline)]
fn to_grey(picture: &[Pixel], grey: &mut f32) {
    let [red, green, blue, _] = picture[index()].map(f32::from);
    *grey = (0.299 * red + 0.587 * green + 0.114 * blue) / 255.0;
}

/// One pass of a Gaussian blur, along `(dx, dy)`.
#[kernel(always_inline)]
fn blur((dx, dy): (isize, isize), grey: &[f32], blurred: &mut f32) {
    const WEIGHTS: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];
    let taps = (-2..=2).map(|step| Plane(grey).near(step * dx, step * dy));
    *blurred = taps
        .zip(WEIGHTS)
        .map(|(value, weight)| value * weight)
        .sum::<f32>()
        / 16.0;
}

/// Lights each pixel, in its own hue, by the size of its Sobel gradient.
#[kernel(always_inline)]
fn sobel(picture: &[Pixel], grey: &[f32], edges: &mut Pixel) {
    let at = |dx, dy| Plane(grey).near(dx, dy);
    let column = |dx| at(dx, -1) + 2.0 * at(dx, 0) + at(dx, 1);
    let row = |dy| at(-1, dy) + 2.0 * at(0, dy) + at(1, dy);
    let (across, down) = (column(1) - column(-1), row(1) - row(-1));
    let strength = (2.5 * (across * across + down * down).sqrt() - 0.1).clamp(0.0, 1.0);

    let [red, green, blue, _] = picture[index()].map(|channel| f32::from(channel) + 24.0);
    let light = |channel: f32| (255.0 * strength * channel / red.max(green).max(blue)) as u8;
    *edges = [light(red), light(green), light(blue), 255];
}

/// Launches the kernels in order, and prints how long they took.
pub fn find_edges(
    device: &Device,
    size: [usize; 2],
    picture: &Buffer<Pixel>,
) -> Result<Buffer<Pixel>, kernel_rt::Error> {
    let mut grey = device.zeros(picture.len())?;
    let mut half_blurred = device.zeros(picture.len())?;
    let mut edges = device.zeros(picture.len())?;

    let start = Instant::now();
    to_grey::launch(device, size, picture, &mut grey)?;
    blur::launch(device, size, (1, 0), &grey, &mut half_blurred)?;
    blur::launch(device, size, (0, 1), &half_blurred, &mut grey)?;
    sobel::launch(device, size, picture, &grey, &mut edges)?;
    device.synchronize()?;
    println!(
        "found the edges of {} x {} pixels in {:.2?}",
        size[0],
        size[1],
        start.elapsed()
    );
    Ok(edges)
}
