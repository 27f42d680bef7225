//! A random matrix, checked element by element.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{ROWS_PER_PASS, TILE, transpose};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let [width, height] = size.pick([101usize, 75], [256; 2], [4096; 2], [8192; 2]);
    let n = width * height;
    let grid = Grid::new(
        [width.div_ceil(TILE), height.div_ceil(TILE)],
        [TILE, ROWS_PER_PASS],
    );
    Workload {
        arguments: vec![
            int(width),
            int(height),
            input(&random(1, n, 1.0, 2.0)),
            output::<f32>(n),
        ],
        tiling: tiles(
            [width, height],
            [TILE; 2],
            [TILE as u32, ROWS_PER_PASS as u32, 1],
        ),
        bytes_moved: 8 * n,
        agreement: Agreement::Exact,
        launch: launch(move |device, [from, to]| {
            transpose::launch(device, grid, width, height, from.get(), to.get())
        }),
        verify: verify(move |[from, to]| {
            let want = (0..n).map(|i| from.before[i % height * width + i / height]);
            assert!(want.eq(to.after.iter().copied()));
        }),
    }
}
