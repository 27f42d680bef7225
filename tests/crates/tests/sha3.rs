//! Kernels that call `sha3`.

use sha3::{Digest, Sha3_256};

fn at_once(x: u64) -> u64 {
    u64::from_le_bytes(Sha3_256::digest(x.to_le_bytes())[..8].try_into().unwrap())
}

kernel_crates::agree!(at_once);
