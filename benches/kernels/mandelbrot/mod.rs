//! A view of the set, checked at each pixel whose escape time rounding cannot change.

mod kernel;

use self::kernel::{Complex, mandelbrot};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([71, 53], [128; 2], [1024; 2], [4096; 2]);
    let limit = size.pick(50u32, 1000, 1000, 1000);
    let (corner, step) = (Complex { re: -2.0, im: -1.5 }, 3.0 / width as f32);
    Workload {
        arguments: vec![
            int(width),
            int(height),
            value([corner.re, corner.im]),
            value(step),
            value(limit),
            output::<u32>(width * height),
        ],
        tiling: tiles([width, height], [32, 8], [32, 8, 1]),
        bytes_moved: 4 * width * height,
        agreement: Agreement::AllBut(0.01),
        launch: launch(move |device, [times]| {
            mandelbrot::launch(device, [width, height], corner, step, limit, times.get())
        }),
        verify: verify(move |[times]| {
            let mut compared = 0;
            for (i, &got) in times.after.iter().enumerate() {
                let re = f64::from(corner.re) + (i % width) as f64 * f64::from(step);
                let im = f64::from(corner.im) + (i / width) as f64 * f64::from(step);
                assert!(got <= limit, "pixel {i}: got {got}");
                if let Some(want) = certain_time(re, im, limit) {
                    assert_eq!(got, want, "pixel {i}");
                    compared += 1;
                }
            }
            assert!(compared * 100 >= width * height * 95, "{compared} compared");
        }),
    }
}

/// The escape time in f64, or `None` where f32 rounding could change it.
fn certain_time(c_re: f64, c_im: f64, limit: u32) -> Option<u32> {
    // Bounds the error of one step in f32, fused or not, while |z| <= 2.
    const ROUNDING: f64 = 2e-6;
    let (mut re, mut im, mut error) = (c_re, c_im, ROUNDING);
    for time in 0..limit {
        let size = re.hypot(im);
        if (size - 2.0).abs() <= error + ROUNDING {
            return None;
        }
        if size > 2.0 {
            return Some(time);
        }
        error = (2.0 * size + error) * error + ROUNDING;
        (re, im) = (re * re - im * im + c_re, 2.0 * re * im + c_im);
    }
    Some(limit)
}
