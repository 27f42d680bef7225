//! `memchr`, which keeps a function pointer for this processor in a static.

fn bytes(x: u64) -> u64 {
    let text: [u8; 70] = std::array::from_fn(|at| (x.rotate_left(at as u32) % 41) as u8);
    let found = [
        memchr::memchr(7, &text),
        memchr::memrchr2(1, 2, &text),
        memchr::memchr3(3, 4, 5, &text[9..]),
        Some(memchr::memchr_iter(8, &text).count()),
    ];
    (found.iter()).fold(0, |all, at| all << 8 | at.map_or(255, |at| at as u64))
}

kernel_crates::agree!(bytes);
