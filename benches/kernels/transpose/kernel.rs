//! A matrix transpose through a padded shared tile, so that reads and writes both coalesce.

use kernel_rt::prelude::*;

pub const TILE: usize = 32;
pub const ROWS_PER_PASS: usize = 8;
const PITCH: usize = TILE + 1;

/// The rows of the tile that this thread handles.
fn my_rows() -> impl Iterator<Item = usize> {
    (0..TILE / ROWS_PER_PASS).map(|pass| pass * ROWS_PER_PASS + thread_idx().y)
}

#[kernel(always_inline, fma, block = (32, 8))]
pub fn transpose(width: usize, height: usize, input: &[f32], output: &[Slot<f32>]) {
    let tile = shared::<f32, { TILE * PITCH }>();
    let (left, top) = (block_idx().x * TILE, block_idx().y * TILE);
    let x = thread_idx().x;

    for y in my_rows() {
        if left + x < width && top + y < height {
            tile[y * PITCH + x].set(input[(top + y) * width + left + x]);
        }
    }
    sync_threads();
    for y in my_rows() {
        if top + x < height && left + y < width {
            output[(left + y) * height + top + x].set(tile[x * PITCH + y].get());
        }
    }
}
