//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

fn escape_time([c_re, c_im]: [f32; 2], limit: u32) -> u32 {
    let (mut re, mut im) = (c_re, c_im);
    for time in 0..limit {
        if re.mul_add(re, im * im) > 4.0 {
            return time;
        }
        (re, im) = (
            re.mul_add(re, -im * im) + c_re,
            (2.0 * re).mul_add(im, c_im),
        );
    }
    limit
}

pub fn mandelbrot(
    width: usize,
    _height: usize,
    [re, im]: [f32; 2],
    step: f32,
    limit: u32,
    times: &mut [u32],
) {
    times
        .par_chunks_mut(width)
        .enumerate()
        .for_each(|(y, row)| {
            for (x, time) in row.iter_mut().enumerate() {
                *time = escape_time(
                    [step.mul_add(x as f32, re), step.mul_add(y as f32, im)],
                    limit,
                );
            }
        });
}
