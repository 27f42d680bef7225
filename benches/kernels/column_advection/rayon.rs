//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

const LEVELS: usize = 63;
const FACES: usize = LEVELS + 1;

fn third_order(far: f32, near: f32, downwind: f32) -> f32 {
    downwind.mul_add(4.0, near.mul_add(10.0, -2.0 * far)) * (1.0 / 12.0)
}

fn flux(x: &[f32; LEVELS], w: &[f32; FACES], jacobian: &[f32; FACES], f: usize) -> f32 {
    if f == 0 || f == LEVELS {
        return 0.0;
    }
    let value = if f == LEVELS - 1 || (f > 1 && w[f] > 0.0) {
        third_order(x[f - 2], x[f - 1], x[f])
    } else {
        third_order(x[f + 1], x[f], x[f - 1])
    };
    jacobian[f] * w[f] * value
}

pub fn column_advection(
    _n: usize,
    x: &[[f32; LEVELS]],
    w: &[[f32; FACES]],
    face_jacobian: &[[f32; FACES]],
    cell_jacobian: &[[f32; LEVELS]],
    y: &mut [[f32; LEVELS]],
) {
    let columns = (x, w, face_jacobian, cell_jacobian, y).into_par_iter();
    columns.for_each(|(x, w, face_jacobian, cell_jacobian, y)| {
        let flux = |f| flux(x, w, face_jacobian, f);
        for k in 0..LEVELS {
            y[k] = (flux(k + 1) - flux(k)) / cell_jacobian[k];
        }
    });
}
