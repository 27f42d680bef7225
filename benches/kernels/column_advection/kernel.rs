//! Divergence of a third-order upwind flux in vertical columns, one thread for each cell.
//! Face `f` lies between cells `f - 1` and `f`, and levels are the fastest index.

use kernel_rt::prelude::*;

pub const LEVELS: usize = 63;
pub const FACES: usize = LEVELS + 1;

/// The value at a face, from the two cells upwind of it and the one downwind.
fn third_order(far: f32, near: f32, downwind: f32) -> f32 {
    (-2.0 * far + 10.0 * near + 4.0 * downwind) * (1.0 / 12.0)
}

struct Column<'a> {
    x: &'a [f32],
    w: &'a [f32],
    face_jacobian: &'a [f32],
}

impl Column<'_> {
    /// Zero through the ends. Next to an end, the stencil leans inward whatever the wind.
    fn flux(&self, f: usize) -> f32 {
        if f == 0 || f == LEVELS {
            return 0.0;
        }
        let (x, w) = (self.x, self.w[f]);
        let from_below = f == LEVELS - 1 || (f > 1 && w > 0.0);
        let value = if from_below {
            third_order(x[f - 2], x[f - 1], x[f])
        } else {
            third_order(x[f + 1], x[f], x[f - 1])
        };
        self.face_jacobian[f] * w * value
    }
}

#[kernel(always_inline, fma)]
pub fn column_advection(
    x: &[f32],
    w: &[f32],
    face_jacobian: &[f32],
    cell_jacobian: &[f32],
    y: &mut f32,
) {
    let (c, k) = (index() / LEVELS, index() % LEVELS);
    let column = Column {
        x: &x[c * LEVELS..][..LEVELS],
        w: &w[c * FACES..][..FACES],
        face_jacobian: &face_jacobian[c * FACES..][..FACES],
    };
    *y = (column.flux(k + 1) - column.flux(k)) / cell_jacobian[index()];
}
