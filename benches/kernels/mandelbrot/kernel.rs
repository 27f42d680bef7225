//! Escape times of the Mandelbrot set, one thread for each pixel: a divergent loop and no input.

use kernel_rt::prelude::*;
use std::ops::Add;

#[derive(Clone, Copy, TypeInfo)]
#[repr(C)]
pub struct Complex {
    pub re: f32,
    pub im: f32,
}

impl Complex {
    fn square(self) -> Complex {
        Complex {
            re: self.re * self.re - self.im * self.im,
            im: 2.0 * self.re * self.im,
        }
    }

    fn norm_squared(self) -> f32 {
        self.re * self.re + self.im * self.im
    }
}

impl Add for Complex {
    type Output = Complex;
    fn add(self, other: Complex) -> Complex {
        Complex {
            re: self.re + other.re,
            im: self.im + other.im,
        }
    }
}

fn escape_time(c: Complex, limit: u32) -> u32 {
    let mut z = c;
    for time in 0..limit {
        if z.norm_squared() > 4.0 {
            return time;
        }
        z = z.square() + c;
    }
    limit
}

#[kernel(always_inline, fma)]
pub fn mandelbrot(corner: Complex, step: f32, limit: u32, time: &mut u32) {
    let Dim3 { x, y, .. } = global_idx();
    let offset = Complex {
        re: x as f32 * step,
        im: y as f32 * step,
    };
    *time = escape_time(corner + offset, limit);
}
