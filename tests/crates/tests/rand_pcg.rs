//! Kernels that call `rand_pcg`.

use rand::{Rng, RngCore, SeedableRng};
use rand_pcg::{Pcg32, Pcg64};

fn streams(x: u64) -> u64 {
    let mut small = Pcg32::new(x, 54);
    small.advance(x % 1000);
    let (mut large, mut bytes) = (Pcg64::seed_from_u64(x), [0; 11]);
    large.fill_bytes(&mut bytes);
    u64::from(small.next_u32()) ^ large.random::<f64>().to_bits() ^ u64::from(bytes[10])
}

kernel_crates::agree!(streams);
