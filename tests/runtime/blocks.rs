//! Reductions and scans over a block.

use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

/// Composes two maps `x -> a x + b`: associative, and not commutative.
pub fn compose([a, b]: [u32; 2], [c, d]: [u32; 2]) -> [u32; 2] {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

pub fn map_of(thread: usize) -> [u32; 2] {
    [2 * thread as u32 + 3, thread as u32 ^ 5]
}

#[kernel]
fn composed(prefix: &mut [u32; 2], whole: &mut [u32; 2], count: &mut u8) {
    *prefix = block::scan(map_of(index()), compose);
    *whole = block::reduce(map_of(index()), compose);
    // The sum fits, but would overflow if lanes with no warp of their own were combined too.
    *count = block::reduce(u8::from(warp::lane() < 7), |a, b| a + b);
}

#[test]
fn a_block_is_scanned_and_reduced_in_order() {
    on_each_device(|device| {
        for (blocks, size) in [(3, [32, 1]), (2, [96, 1]), (1, [16, 4]), (2, [1024, 1])] {
            let (threads, all) = (size[0] * size[1], blocks * size[0] * size[1]);
            let (mut prefix, mut whole, mut count) =
                (device.zeros(all)?, device.zeros(all)?, device.zeros(all)?);
            composed::launch(
                device,
                Grid::new(blocks, size),
                &mut prefix,
                &mut whole,
                &mut count,
            )?;
            let up_to = |last: usize| {
                (last - last % threads..=last)
                    .map(map_of)
                    .reduce(compose)
                    .unwrap()
            };
            assert_eq!(prefix.to_vec()?, Vec::from_iter((0..all).map(up_to)));
            assert_eq!(
                whole.to_vec()?,
                Vec::from_iter((0..all).map(|at| up_to(at - at % threads + threads - 1)))
            );
            assert_eq!(count.to_vec()?, vec![(7 * threads / 32) as u8; all]);
        }
        Ok(())
    });
}
