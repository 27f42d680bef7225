//! Kernels that call `base64`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

fn round_trip(x: u64) -> u64 {
    let (mut text, mut bytes) = ([0; 12], [0; 9]);
    let length = STANDARD.encode_slice(x.to_le_bytes(), &mut text).unwrap();
    text.swap(0, 5);
    let length = STANDARD.decode_slice(&text[..length], &mut bytes).unwrap();
    u64::from_le_bytes(bytes[..8].try_into().unwrap()) ^ length as u64
}

kernel_crates::agree!(round_trip);
