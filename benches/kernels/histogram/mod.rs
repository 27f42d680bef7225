//! Random bytes, checked by counting them again.

mod kernel;

use kernel_rt::Grid;

use self::kernel::{BINS, histogram};
use crate::support::*;

pub fn workload(size: Size) -> Workload {
    // At every size but `Tiny`, each thread takes about 248 words.
    let (n, blocks) = size.pick(
        (10_007, 7),
        ((1 << 26) / 528, 2),
        (1 << 22, 66),
        (1 << 26, 1056),
    );
    let mut words = random_words(1, n);
    if size == Size::Tiny {
        // The OR of two words is skewed, so that some bins are crowded and others are nearly empty.
        for (word, other) in words.iter_mut().zip(random_words(2, n)) {
            *word |= other;
        }
    }
    Workload {
        arguments: vec![int(n), input(&words), updated(&[0u32; BINS])],
        tiling: line(blocks * BINS),
        bytes_moved: 4 * n,
        agreement: Agreement::Exact,
        launch: launch(move |device, [words, counts]| {
            histogram::launch(device, Grid::new(blocks, BINS), words.get(), counts.get())
        }),
        verify: verify(move |[words, counts]| {
            let mut want = [0; BINS];
            for &byte in bytemuck::cast_slice::<u32, u8>(&words.before) {
                want[usize::from(byte)] += 1;
            }
            assert_eq!(counts.after, want);
        }),
    }
}
