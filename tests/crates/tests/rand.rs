//! Kernels that call `rand`.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};

fn uniform(x: u64) -> u64 {
    let mut random = SmallRng::seed_from_u64(x);
    random.random::<f32>().to_bits() as u64 ^ random.random::<u64>()
}

fn integer_range(x: u64) -> u64 {
    SmallRng::seed_from_u64(x).random_range(10..1000u64)
}

fn float_range(x: u64) -> u64 {
    let mut random = SmallRng::seed_from_u64(x);
    random.random_range(-1.0..1.0f32).to_bits() as u64 + random.random_bool(0.3) as u64
}

fn shuffle(x: u64) -> u64 {
    let mut deck = [1u8, 2, 3, 4, 5, 6, 7, 8];
    deck.shuffle(&mut SmallRng::seed_from_u64(x));
    u64::from_le_bytes(deck)
}

kernel_crates::agree!(uniform, integer_range, float_range, shuffle);
