//! Kernels that call `ryu`.

fn digits(x: u64) -> u64 {
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format(f64::from_bits(x));
    text.bytes().fold(0u64, |sum, byte| {
        sum.wrapping_mul(31).wrapping_add(u64::from(byte))
    })
}

kernel_crates::agree!(digits);
