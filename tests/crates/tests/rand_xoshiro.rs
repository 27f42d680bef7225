//! Kernels that call `rand_xoshiro`.

use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rand_xoshiro::{Xoroshiro128StarStar, Xoshiro256PlusPlus};

fn jumps(x: u64) -> u64 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(x);
    random.jump();
    random.next_u64() ^ Xoroshiro128StarStar::from_rng(&mut random).next_u64()
}

kernel_crates::agree!(jumps);
