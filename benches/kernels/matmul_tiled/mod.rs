//! The matrices and the check of `matmul_naive`, at larger sizes.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{SIDE, TILE, matmul_tiled};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [m, n, k] = size.pick([77usize, 131, 53], [64, 128, 1024], [768; 3], [4096; 3]);
    let grid = Grid::new([n.div_ceil(TILE), m.div_ceil(TILE)], [SIDE, SIDE]);
    Workload {
        tiling: tiles([n, m], [TILE; 2], [SIDE as u32, SIDE as u32, 1]),
        launch: launch(move |device, [a, b, c]| {
            matmul_tiled::launch(device, grid, m, n, k, a.get(), b.get(), c.get())
        }),
        ..crate::matmul_naive::product([m, n, k])
    }
}
