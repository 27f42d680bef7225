//! Kernels that call `fastrand`.

fn seeded(x: u64) -> u64 {
    let mut random = fastrand::Rng::with_seed(x);
    let mut deck = [1u8, 2, 3, 4, 5, 6, 7, 8];
    random.shuffle(&mut deck);
    u64::from_le_bytes(deck)
        ^ random.u64(5..500)
        ^ u64::from(random.f32().to_bits())
        ^ random.alphanumeric() as u64
}

kernel_crates::agree!(seeded);
