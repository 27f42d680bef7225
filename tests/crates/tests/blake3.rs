//! `blake3`, whose compression functions are assembly on the host.

fn short(x: u64) -> u64 {
    let hash = blake3::hash(&x.to_le_bytes());
    u64::from_le_bytes(*hash.as_bytes().first_chunk().unwrap())
}

fn chunks_and_long_output(x: u64) -> u64 {
    let mut hasher = blake3::Hasher::new_keyed(&[x as u8; 32]);
    hasher.update(&[(x >> 8) as u8; 2100]);
    let mut output = [0; 200];
    hasher.finalize_xof().fill(&mut output);
    u64::from_le_bytes(output[124..132].try_into().unwrap())
}

kernel_crates::agree!(short, chunks_and_long_output);
