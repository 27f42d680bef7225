//! Kernels that call `adler2`.

fn checksum(x: u64) -> u64 {
    let mut adler = adler2::Adler32::new();
    adler.write_slice(&x.to_le_bytes()[..x as usize % 9]);
    adler.write_slice(b"and some more bytes");
    u64::from(adler.checksum())
}

kernel_crates::agree!(checksum);
