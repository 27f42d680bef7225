//! Kernels that call `byteorder`.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

fn words(x: u64) -> u64 {
    let mut bytes = [0; 12];
    BigEndian::write_u64(&mut bytes, x);
    LittleEndian::write_f32(&mut bytes[8..], 1.5);
    let mut words = [0u32; 3];
    BigEndian::read_u32_into(&bytes, &mut words);
    u64::from(words[0] ^ words[2])
        + LittleEndian::read_uint(&bytes[1..], 5)
        + BigEndian::read_i24(&bytes).unsigned_abs() as u64
}

kernel_crates::agree!(words);
