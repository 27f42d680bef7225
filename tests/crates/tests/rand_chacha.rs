//! `rand_chacha`, which is behind `StdRng`, and picks its vector code by detection.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn stream(x: u64) -> u64 {
    let mut random = ChaCha8Rng::seed_from_u64(x);
    random.set_stream(x >> 3);
    (0..40).fold(0, |all, _| all ^ random.next_u64())
}

kernel_crates::agree!(stream);
