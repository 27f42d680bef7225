//! `constant_time_eq`, `subtle` and `zeroize`, which hide values from the optimiser.

use subtle::{ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroize;

fn barriers(x: u64) -> u64 {
    let (a, mut b) = ([7u8; 53], [7u8; 53]);
    b[x as usize % 53] += (x >> 8) as u8 & 1;
    let same = constant_time_eq::constant_time_eq(&a, &b);
    let chosen = u64::conditional_select(&x, &!x, a.ct_eq(&b));
    b[..20].zeroize();
    chosen << 8 | u64::from(b[x as usize % 53]) << 1 | u64::from(same)
}

kernel_crates::agree!(barriers);
