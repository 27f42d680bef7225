//! Path-traces a few spheres, and writes `spheres.png`. The kernel calls glam and rand as they are published.
//!
//! `cargo run --release --manifest-path examples/path_tracer/Cargo.toml -- [SAMPLES]`

mod scene;

use std::error::Error;
use std::time::Instant;

use glam::{Mat4, Vec2, Vec3};
use kernel_rt::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::scene::Ray;

const WIDTH: usize = 960;
const HEIGHT: usize = 540;
const BOUNCES: usize = 12;
const EYE: Vec3 = Vec3::new(0.0, 1.9, 7.0);
const FOCUS: Vec3 = Vec3::new(0.0, 0.75, 0.0);
/// In image heights.
const FOCAL_LENGTH: f32 = 1.9;

/// The light that comes back along `ray`, by one random path.
fn radiance(mut ray: Ray, random: &mut impl Rng) -> Vec3 {
    let mut throughput = Vec3::ONE;
    for _ in 0..BOUNCES {
        let Some(hit) = scene::nearest_hit(ray) else {
            return throughput * scene::sky(ray.direction);
        };
        let (direction, colour) = hit.scatter(ray.direction, random);
        throughput *= colour;
        ray = Ray {
            origin: hit.point,
            direction,
        };
    }
    Vec3::ZERO
}

/// The colour of the pixel with this index.
fn shade(pixel: usize, samples: u32) -> [u8; 3] {
    let mut random = SmallRng::seed_from_u64(pixel as u64);
    let camera = Mat4::look_at_rh(EYE, FOCUS, Vec3::Y).inverse();
    let size = Vec2::new(WIDTH as f32, HEIGHT as f32);
    let corner = Vec2::new((pixel % WIDTH) as f32, (pixel / WIDTH) as f32);
    let sample = |_| {
        let on_film = (corner + Vec2::from(random.random::<[f32; 2]>()) - size / 2.0) / size.y;
        let direction = camera.transform_vector3(Vec3::new(on_film.x, -on_film.y, -FOCAL_LENGTH));
        let ray = Ray {
            origin: EYE,
            direction: direction.normalize(),
        };
        radiance(ray, &mut random)
    };
    let mean = (0..samples).map(sample).sum::<Vec3>() / samples as f32;
    mean.to_array().map(|light| (light.sqrt() * 256.0) as u8)
}

#[kernel(always_inline)]
fn render(samples: u32, pixel: &mut [u8; 3]) {
    *pixel = shade(index(), samples);
}

fn main() -> Result<(), Box<dyn Error>> {
    let samples = match std::env::args().nth(1) {
        Some(text) => (text.parse().ok().filter(|&samples| samples > 0)).ok_or(format!(
            "the number of samples must be 1 or more, and is `{text}`"
        ))?,
        None => 128,
    };
    let device = Device::open()?;
    let mut pixels = device.zeros(WIDTH * HEIGHT)?;
    let start = Instant::now();
    render::launch(&device, WIDTH * HEIGHT, samples, &mut pixels)?;
    let pixels = pixels.to_vec()?;
    let time = start.elapsed();

    let (width, height) = (WIDTH as u32, HEIGHT as u32);
    image::save_buffer(
        "spheres.png",
        pixels.as_flattened(),
        width,
        height,
        image::ColorType::Rgb8,
    )?;
    println!(
        "wrote spheres.png: {samples} samples a pixel in {time:.2?} on {}",
        device.name()
    );
    Ok(())
}

#[test]
fn the_kernel_gives_the_pixels_that_the_host_does() -> Result<(), kernel_rt::Error> {
    // The simulator takes only the first row, for the sake of time.
    for (name, count) in [("cpu", WIDTH * HEIGHT), ("sim", WIDTH)] {
        let device = Device::named(name)?;
        let mut pixels = device.zeros(count)?;
        render::launch(&device, count, 2, &mut pixels)?;
        for (index, pixel) in pixels.to_vec()?.into_iter().enumerate().step_by(97) {
            assert_eq!(pixel, shade(index, 2), "pixel {index} on {name}");
        }
    }
    Ok(())
}
