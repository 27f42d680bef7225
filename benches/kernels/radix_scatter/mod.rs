//! Random keys, checked against a stable sort by one digit.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BLOCK, DIGITS, radix_scatter};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    let (blocks, shift) = (size.pick(3, 128, 1 << 13, 1 << 17), 8u32);
    let (n, digit) = (blocks * BLOCK, move |key: &u32| {
        (key >> shift) as usize % DIGITS
    });
    let (keys, mut offsets) = (random_words(1, n), vec![0u32; DIGITS * blocks]);
    for (i, key) in keys.iter().enumerate() {
        offsets[digit(key) * blocks + i / BLOCK] += 1;
    }
    let mut total = 0;
    for offset in &mut offsets {
        (*offset, total) = (total, total + *offset);
    }
    Workload {
        arguments: vec![
            value(shift),
            input(&keys),
            input(&offsets),
            output::<u32>(n),
        ],
        tiling: line(n),
        bytes_moved: 8 * n + 4 * offsets.len(),
        agreement: Agreement::Exact,
        launch: launch(move |device, [keys, offsets, sorted]| {
            radix_scatter::launch(
                device,
                Grid::new(blocks, BLOCK),
                shift,
                keys.get(),
                offsets.get(),
                sorted.get(),
            )
        }),
        verify: verify(move |[keys, _, sorted]| {
            let mut want = keys.before.clone();
            want.sort_by_key(digit);
            assert_eq!(sorted.after, want);
        }),
    }
}
