//! Winds stir bands of a tracer on a doubly periodic plane. Writes `atmosphere.png`.
//!
//! Each step advects the tracer in flux form, then diffuses it along each row in Fourier space, as
//! polar filters do. Both conserve mass, which the run checks.
//! `cargo run --release --example atmosphere -- 600` sets the number of steps.

use std::error::Error;
use std::f32::consts::TAU;
use std::io::{IsTerminal, stderr};

use kernel_rt::prelude::*;

const OUTPUT: &str = "atmosphere.png";
const WIDTH: usize = 512;
const HEIGHT: usize = 256;
/// The share of the shortest wave that diffusion removes in a step, roughly.
const DAMPING: f32 = 0.5;

/// A periodic field, seen from this thread's cell.
#[derive(Clone, Copy)]
struct Field<'a>(&'a [f32]);

impl Field<'_> {
    fn at(self, dx: isize, dy: isize) -> f32 {
        let Dim3 { x, y, .. } = global_idx();
        self.0[y.wrapping_add_signed(dy) % HEIGHT * WIDTH + x.wrapping_add_signed(dx) % WIDTH]
    }
}

/// The stream function at each cell's corner, and the tracer: a meandering jet among vortices.
#[kernel(always_inline)]
fn start(stream: &mut f32, tracer: &mut f32) {
    let x = TAU * global_idx().x as f32 / WIDTH as f32;
    let y = TAU * global_idx().y as f32 / HEIGHT as f32;
    *stream = 7.0 * (y + 0.4 * (2.0 * x).sin()).cos()
        + 5.0 * (3.0 * x).sin() * (y + 0.7).sin()
        + 1.2 * (5.0 * x + 2.0 * y).cos();
    *tracer = 0.5 + 0.5 * (3.0 * y).sin();
}

/// What crosses the face between `cells[1]` and `cells[2]` in a step, with van Leer's limited slope.
fn flux(wind: f32, cells: [f32; 4]) -> f32 {
    let [far, near, next] = if wind > 0.0 {
        [cells[0], cells[1], cells[2]]
    } else {
        [cells[3], cells[2], cells[1]]
    };
    let (behind, ahead) = (near - far, next - near);
    let slope = if behind * ahead > 0.0 {
        2.0 * behind * ahead / (behind + ahead)
    } else {
        0.0
    };
    wind * (near + 0.5 * (1.0 - wind.abs()) * slope)
}

/// Winds are differences of the stream function, so they have no divergence.
#[kernel(always_inline)]
fn advect(stream: &[f32], tracer: &[f32], next: &mut f32) {
    let (psi, q) = (Field(stream), Field(tracer));
    let eastward = |i| {
        flux(
            psi.at(i, 1) - psi.at(i, 0),
            [-2, -1, 0, 1].map(|d| q.at(i + d, 0)),
        )
    };
    let southward = |j| {
        flux(
            psi.at(0, j) - psi.at(1, j),
            [-2, -1, 0, 1].map(|d| q.at(0, j + d)),
        )
    };
    *next = q.at(0, 0) + (eastward(0) - eastward(1)) + (southward(0) - southward(1));
}

type Complex = [f32; 2];

fn times([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

/// The Fourier transform of a row, of which each thread of the block gives and gets one element.
/// `roots[k]` is `exp(-2 pi i k / WIDTH)`.
fn fourier(mut value: Complex, roots: &[Complex]) -> Complex {
    let (row, me) = (shared::<Complex, WIDTH>(), thread_idx().x);
    let exchange = |value, source: usize| {
        row[me].set(value);
        sync_threads();
        let theirs = row[source].get();
        sync_threads();
        theirs
    };
    value = exchange(value, me.reverse_bits() >> (usize::BITS - WIDTH.ilog2()));
    for stage in 0..WIDTH.ilog2() {
        let half = 1 << stage;
        let other = exchange(value, me ^ half);
        let (even, odd) = if me & half == 0 {
            (value, other)
        } else {
            (other, value)
        };
        let turned = times(odd, roots[me * (WIDTH / (2 * half)) % WIDTH]);
        value = [even[0] + turned[0], even[1] + turned[1]];
    }
    value
}

/// Fourth-order diffusion of one row. Only the change is transformed back, and it has no mean.
#[kernel(always_inline, block = WIDTH)]
fn diffuse(roots: &[Complex], advected: &[f32], tracer: &mut f32) {
    let (value, k) = (advected[index()], thread_idx().x);
    let [re, im] = fourier([value, 0.0], roots);
    let wavenumber = k.min(WIDTH - k) as f32 / (WIDTH / 2) as f32;
    let change = (-DAMPING * wavenumber.powi(4)).exp_m1() / WIDTH as f32;
    // Conjugating the input inverts the transform, as far as the real part goes.
    *tracer = value + fourier([re * change, -im * change], roots)[0];
}

#[kernel(always_inline)]
fn paint(tracer: &[f32], pixel: &mut [u8; 3]) {
    let q = tracer[index()].clamp(0.0, 1.0);
    *pixel = [q * q.sqrt(), 0.1 + 0.8 * q * q, 0.3 + 1.2 * q * (1.0 - q)]
        .map(|channel| (255.0 * channel) as u8);
}

fn mass(tracer: &Buffer<f32>) -> Result<f64, kernel_rt::Error> {
    Ok(tracer.to_vec()?.into_iter().map(f64::from).sum())
}

fn main() -> Result<(), Box<dyn Error>> {
    let steps: usize = std::env::args()
        .nth(1)
        .map_or(Ok(600), |steps| steps.parse())?;
    let device = Device::open()?;
    println!(
        "{steps} steps on {} ({})",
        device.name(),
        device.description()
    );

    let (size, field) = ([WIDTH, HEIGHT], || device.zeros(WIDTH * HEIGHT));
    let (mut stream, mut tracer, mut advected) = (field()?, field()?, field()?);
    let angles = (0..WIDTH).map(|k| -TAU * k as f32 / WIDTH as f32);
    let roots = device.upload(&Vec::from_iter(
        angles.map(|angle| [angle.cos(), angle.sin()]),
    ))?;
    start::launch(&device, size, &mut stream, &mut tracer)?;
    let initial_mass = mass(&tracer)?;

    for step in 1..=steps {
        advect::launch(&device, size, &stream, &tracer, &mut advected)?;
        diffuse::launch(&device, size, &roots, &advected, &mut tracer)?;
        if stderr().is_terminal() && (step % 10 == 0 || step == steps) {
            device.synchronize()?;
            let end = if step == steps { "\n" } else { "" };
            eprint!(
                "\r[{:<40}] {step}/{steps}{end}",
                "#".repeat(40 * step / steps)
            );
        }
    }

    let drift = (mass(&tracer)? / initial_mass - 1.0).abs();
    println!("the mass changed by {drift:.1e} of itself");
    assert!(drift < 1e-5, "mass is not conserved");

    let mut picture = device.zeros(tracer.len())?;
    paint::launch(&device, size, &tracer, &mut picture)?;
    image::save_buffer(
        OUTPUT,
        picture.to_vec()?.as_flattened(),
        WIDTH as u32,
        HEIGHT as u32,
        image::ColorType::Rgb8,
    )?;
    println!("wrote {OUTPUT}");
    Ok(())
}
