//! Kernels that call `itoa`.

fn digits(x: u64) -> u64 {
    let mut buffer = itoa::Buffer::new();
    let text = buffer.format(x as i64 >> (x % 60));
    text.bytes().fold(0u64, |sum, byte| {
        sum.wrapping_mul(31).wrapping_add(u64::from(byte))
    })
}

kernel_crates::agree!(digits);
