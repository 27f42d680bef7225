//! The sum of an array: a grid-stride loop, shuffles within each warp, shared memory across the
//! warps, and one atomic for each block.

use kernel_rt::prelude::*;

pub const BLOCK: usize = 256;
const WARPS: usize = BLOCK / 32;

/// Only lane 0 gets the whole sum.
fn sum_to_first_lane(mut value: f32) -> f32 {
    for delta in [16, 8, 4, 2, 1] {
        value += warp::shuffle_down(value, delta);
    }
    value
}

#[kernel(always_inline, fma, block = 256)]
pub fn reduce_sum(x: &[f32], total: &[Slot<f32>]) {
    let partials = shared::<f32, WARPS>();
    let (warp, lane) = (thread_idx().x / 32, warp::lane());

    let mine = (index()..x.len())
        .step_by(thread_count())
        .map(|i| x[i])
        .sum();
    let sum = sum_to_first_lane(mine);
    if lane == 0 {
        partials[warp].set(sum);
    }
    sync_threads();

    if warp == 0 {
        let sum = sum_to_first_lane(partials.get(lane).map_or(0.0, Slot::get));
        if lane == 0 {
            total[0].fetch_add(sum);
        }
    }
}
