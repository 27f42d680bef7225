//! One finite-volume step of the shallow-water equations in `f64`, with Rusanov fluxes on a periodic grid.

use kernel_rt::prelude::*;
use std::array::from_fn;

pub const GRAVITY: f64 = 9.81;

/// The depth, and the momenta along x and y.
type State = [f64; 3];

/// The flux along `axis`, and the speed of the fastest wave.
fn flux(state: State, axis: usize) -> (State, f64) {
    let depth = state[0];
    let velocity = state[1 + axis] / depth;
    let mut flux = state.map(|amount| amount * velocity);
    flux[1 + axis] += 0.5 * GRAVITY * depth * depth;
    (flux, velocity.abs() + (GRAVITY * depth).sqrt())
}

fn through_face(low: State, high: State, axis: usize) -> State {
    let ((from_low, low_speed), (from_high, high_speed)) = (flux(low, axis), flux(high, axis));
    let speed = low_speed.max(high_speed);
    from_fn(|k| 0.5 * (from_low[k] + from_high[k] - speed * (high[k] - low[k])))
}

/// `ratio` is the time step over the width of a cell.
#[kernel(always_inline, fma)]
pub fn shallow_water(
    ratio: f64,
    h: &[f64],
    hu: &[f64],
    hv: &[f64],
    new_h: &mut f64,
    new_hu: &mut f64,
    new_hv: &mut f64,
) {
    let (Dim3 { x, y, .. }, size) = (global_idx(), global_dim());
    let at = |x: usize, y: usize| [h, hu, hv].map(|field| field[y * size.x + x]);
    let before = |i: usize, len: usize| if i == 0 { len - 1 } else { i - 1 };
    let after = |i: usize, len: usize| if i + 1 == len { 0 } else { i + 1 };
    let here = at(x, y);
    let west = through_face(at(before(x, size.x), y), here, 0);
    let east = through_face(here, at(after(x, size.x), y), 0);
    let south = through_face(at(x, before(y, size.y)), here, 1);
    let north = through_face(here, at(x, after(y, size.y)), 1);
    [*new_h, *new_hu, *new_hv] =
        from_fn(|k| here[k] - ratio * (east[k] - west[k] + north[k] - south[k]));
}
