//! Random counts, checked by adding them up in order.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, ITEMS, prefix_scan};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let blocks = size.pick(3, 128, 1 << 12, 1 << 16);
    let threads = blocks * BLOCK;
    Workload {
        arguments: vec![
            input(
                random_below(1, threads * ITEMS, 1000)
                    .as_chunks::<ITEMS>()
                    .0,
            ),
            output::<[u32; ITEMS]>(threads),
            output::<u32>(blocks),
        ],
        tiling: line(threads),
        bytes_moved: 8 * ITEMS * threads,
        agreement: Agreement::Exact,
        launch: launch(move |device, [x, sums, totals]| {
            prefix_scan::launch(
                device,
                Grid::new(blocks, BLOCK),
                x.get(),
                sums.get(),
                totals.get(),
            )
        }),
        verify: verify(move |[x, sums, totals]| {
            for (block, x) in x.before.chunks(BLOCK * ITEMS).enumerate() {
                let mut sum = 0;
                for (x, &got) in x.iter().zip(&sums.after[block * BLOCK * ITEMS..]) {
                    sum += x;
                    assert_eq!(got, sum);
                }
                assert_eq!(totals.after[block], sum);
            }
        }),
    }
}
