//! `crc32fast`, which keeps what it detects in a static.

fn checksum(x: u64) -> u64 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&[x as u8; 200][..(x >> 8) as usize % 200]);
    u64::from(hasher.finalize()) << 32 | u64::from(crc32fast::hash(&x.to_le_bytes()))
}

kernel_crates::agree!(checksum);
