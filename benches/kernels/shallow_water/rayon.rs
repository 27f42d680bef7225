//! The algorithm of `kernel.rs`, written with rayon.

use std::array::from_fn;

use rayon::prelude::*;

const GRAVITY: f64 = 9.81;

type State = [f64; 3];

fn flux(state: State, axis: usize) -> (State, f64) {
    let depth = state[0];
    let velocity = state[1 + axis] / depth;
    let mut flux = state.map(|amount| amount * velocity);
    flux[1 + axis] = (0.5 * GRAVITY * depth).mul_add(depth, flux[1 + axis]);
    (flux, velocity.abs() + (GRAVITY * depth).sqrt())
}

#[inline(always)]
fn through_face(low: State, high: State, axis: usize) -> State {
    let ((from_low, low_speed), (from_high, high_speed)) = (flux(low, axis), flux(high, axis));
    let speed = low_speed.max(high_speed);
    from_fn(|k| 0.5 * speed.mul_add(low[k] - high[k], from_low[k] + from_high[k]))
}

#[expect(clippy::too_many_arguments)]
pub fn shallow_water(
    width: usize,
    height: usize,
    ratio: f64,
    h: &[f64],
    hu: &[f64],
    hv: &[f64],
    new_h: &mut [f64],
    new_hu: &mut [f64],
    new_hv: &mut [f64],
) {
    let row = |y: usize| [h, hu, hv].map(|field| &field[y * width..][..width]);
    let before = |i: usize, len: usize| if i == 0 { len - 1 } else { i - 1 };
    let after = |i: usize, len: usize| if i + 1 == len { 0 } else { i + 1 };
    let rows = (
        new_h.par_chunks_mut(width),
        new_hu.par_chunks_mut(width),
        new_hv.par_chunks_mut(width),
    );
    rows.into_par_iter()
        .enumerate()
        .for_each(|(y, (h, hu, hv))| {
            let (below, middle, above) = (row(before(y, height)), row(y), row(after(y, height)));
            for x in [0, width - 1] {
                let around = [
                    (middle, before(x, width)),
                    (middle, after(x, width)),
                    (below, x),
                    (above, x),
                ];
                [h[x], hu[x], hv[x]] =
                    step(ratio, at(middle, x), around.map(|(row, x)| at(row, x)));
            }
            let (h, hu, hv) = (&mut h[..width], &mut hu[..width], &mut hv[..width]);
            for x in 1..width - 1 {
                let around = [
                    at(middle, x - 1),
                    at(middle, x + 1),
                    at(below, x),
                    at(above, x),
                ];
                [h[x], hu[x], hv[x]] = step(ratio, at(middle, x), around);
            }
        });
}

#[inline(always)]
fn at([h, hu, hv]: [&[f64]; 3], x: usize) -> State {
    [h[x], hu[x], hv[x]]
}

#[inline(always)]
fn step(ratio: f64, here: State, [left, right, below, above]: [State; 4]) -> State {
    let (west, east) = (through_face(left, here, 0), through_face(here, right, 0));
    let (south, north) = (through_face(below, here, 1), through_face(here, above, 1));
    from_fn(|k| (east[k] - west[k] + north[k] - south[k]).mul_add(-ratio, here[k]))
}
