//! Kernels that call `bitvec`.

use bitvec::prelude::*;

fn bits(x: u64) -> u64 {
    let mut bytes = x.to_le_bytes();
    let bits = bytes.view_bits_mut::<Msb0>();
    bits.set(5, true);
    bits[3..20].reverse();
    u64::from(bits[7..30].load_be::<u32>()) + bits.count_ones() as u64
}

kernel_crates::agree!(bits);
