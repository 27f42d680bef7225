//! Kernels that call `md5`.

use md5::{Digest, Md5};

fn in_parts(x: u64) -> u64 {
    let digest = Md5::new()
        .chain_update("salt")
        .chain_update(x.to_le_bytes())
        .finalize();
    u128::from_le_bytes(digest.into()) as u64
}

kernel_crates::agree!(in_parts);
