//! Kernels that call `num-complex`.

use kernel_crates::unit;
use num_complex::{Complex, Complex32};

fn mandelbrot(x: u64) -> u64 {
    let c = Complex32::new(unit(x) * 2.0 - 1.5, unit(x >> 8));
    let (mut z, mut n) = (Complex32::new(0.0, 0.0), 0);
    while n < 40 && z.norm_sqr() < 4.0 {
        z = z * z + c;
        n += 1;
    }
    n
}

fn quotient(x: u64) -> u64 {
    let z = Complex::new(unit(x) as f64, 1.0) / Complex::new(2.0, 0.5).conj() * 3.0;
    z.re.to_bits() ^ z.powi(3).im.to_bits()
}

fn polar(x: u64) -> u64 {
    let z = Complex::from_polar(2.0, unit(x) as f64).exp();
    (z.norm() * 1000.0) as u64
}

kernel_crates::agree!(mandelbrot, quotient, polar);
