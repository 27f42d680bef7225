//! The algorithm of `kernel.rs`, written with rayon.

use rayon::prelude::*;

const NONE: u32 = u32::MAX;

pub fn hash_lookup(
    _n: usize,
    capacity: usize,
    table: &[[u32; 2]],
    keys: &[u32],
    answers: &mut [u32],
) {
    (keys, answers)
        .into_par_iter()
        .for_each(|(&wanted, answer)| {
            let mixed = (wanted ^ (wanted >> 16)).wrapping_mul(0x9e37_79b1);
            let mut place = (mixed ^ (mixed >> 15)) as usize;
            *answer = loop {
                match table[place & (capacity - 1)] {
                    [key, value] if key == wanted => break value,
                    [NONE, _] => break NONE,
                    _ => place += 1,
                }
            };
        });
}
