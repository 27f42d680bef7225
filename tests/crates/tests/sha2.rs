//! Kernels that call `sha2`.

use sha2::{Digest, Sha256, Sha512};

fn at_once(x: u64) -> u64 {
    let digest: [u8; 32] = Sha256::digest(x.to_le_bytes()).into();
    u64::from_le_bytes(digest[..8].try_into().unwrap())
}

fn in_parts(x: u64) -> u64 {
    let mut hasher = Sha512::new();
    hasher.update(b"salt");
    hasher.update(x.to_be_bytes());
    u64::from_le_bytes(hasher.finalize()[..8].try_into().unwrap())
}

kernel_crates::agree!(at_once, in_parts);
