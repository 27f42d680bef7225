//! Kernels that call `kurbo`.

use kernel_crates::unit;
use kurbo::{Affine, CubicBez, ParamCurve, ParamCurveDeriv, Point};

fn curves(x: u64) -> u64 {
    let curve = Affine::scale(2.0)
        * CubicBez::new(
            (0.0, 0.0),
            (1.0, 2.0),
            (3.0, f64::from(unit(x))),
            (4.0, 1.0),
        );
    let t = f64::from(unit(x >> 16));
    let tangent = curve.deriv().eval(t).to_vec2();
    (curve
        .subsegment(0.0..t)
        .eval(0.5)
        .distance_squared(Point::ZERO)
        + tangent.hypot2())
    .to_bits()
}

kernel_crates::agree!(curves);
