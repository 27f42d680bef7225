//! Kernels that call `xxhash_rust`.

use xxhash_rust::{xxh3::xxh3_64, xxh32::xxh32, xxh64::xxh64};

fn hashes(x: u64) -> u64 {
    let bytes: [u8; 300] = std::array::from_fn(|i| (x >> (i % 57)) as u8);
    let bytes = &bytes[..x as usize % 300];
    xxh3_64(bytes) ^ xxh64(bytes, x) ^ u64::from(xxh32(bytes, 7))
}

kernel_crates::agree!(hashes);
