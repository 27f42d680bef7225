//! Kernels that call `hex`.

fn round_trip(x: u64) -> u64 {
    let (mut text, mut bytes) = ([0; 16], [0; 8]);
    hex::encode_to_slice(x.to_le_bytes(), &mut text).unwrap();
    text.reverse();
    hex::decode_to_slice(text, &mut bytes).unwrap();
    u64::from_le_bytes(bytes)
}

kernel_crates::agree!(round_trip);
