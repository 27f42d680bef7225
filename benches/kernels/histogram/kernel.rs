//! Counts bytes, four to a word. Each block counts in shared memory, then adds to the result.

use kernel_rt::prelude::*;

/// Also the block size: each thread clears and flushes one bin.
pub const BINS: usize = 256;

#[kernel(always_inline, fma, block = 256)]
pub fn histogram(words: &[u32], counts: &[Slot<u32>]) {
    let local = shared::<u32, BINS>();
    let bin = thread_idx().x;
    local[bin].set(0);
    sync_threads();

    for i in (index()..words.len()).step_by(thread_count()) {
        for byte in words[i].to_le_bytes() {
            local[usize::from(byte)].fetch_add(1);
        }
    }
    sync_threads();

    let count = local[bin].get();
    if count != 0 {
        counts[bin].fetch_add(count);
    }
}
