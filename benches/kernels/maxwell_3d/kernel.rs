//! The electric half of a finite-difference time-domain step on a Yee grid. The three low faces keep their values.

use kernel_rt::prelude::*;

#[kernel(always_inline, fma)]
pub fn maxwell_3d(
    gain: &[f32],
    hx: &[f32],
    hy: &[f32],
    hz: &[f32],
    ex: &mut f32,
    ey: &mut f32,
    ez: &mut f32,
) {
    let (Dim3 { x, y, z }, size) = (global_idx(), global_dim());
    if x == 0 || y == 0 || z == 0 {
        return;
    }
    let cell = |x: usize, y: usize, z: usize| (z * size.y + y) * size.x + x;
    let here = cell(x, y, z);
    let dx = |h: &[f32]| h[here] - h[cell(x - 1, y, z)];
    let dy = |h: &[f32]| h[here] - h[cell(x, y - 1, z)];
    let dz = |h: &[f32]| h[here] - h[cell(x, y, z - 1)];
    *ex += gain[here] * (dy(hz) - dz(hy));
    *ey += gain[here] * (dz(hx) - dx(hz));
    *ez += gain[here] * (dx(hy) - dy(hx));
}
