//! The scatter of `kernel.rs`, written with rayon. A loop that takes a block's keys in order needs no ranking.

use std::array::from_fn;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

const BLOCK: usize = 256;
const DIGITS: usize = 16;

pub fn radix_scatter(shift: u32, keys: &[[u32; BLOCK]], offsets: &[u32], sorted: &[AtomicU32]) {
    keys.par_iter().enumerate().for_each(|(block, own)| {
        let mut next: [u32; DIGITS] = from_fn(|digit| offsets[digit * keys.len() + block]);
        for &key in own {
            let place = &mut next[(key >> shift) as usize % DIGITS];
            sorted[*place as usize].store(key, Relaxed);
            *place += 1;
        }
    });
}
