//! Looks keys up in a hash table with linear probing. The table's length is a power of two.

use kernel_rt::prelude::*;

/// The key of an unused entry, and the answer for a key that is not there.
pub const NONE: u32 = u32::MAX;

pub fn hash(key: u32) -> usize {
    let mixed = (key ^ (key >> 16)).wrapping_mul(0x9e37_79b1);
    (mixed ^ (mixed >> 15)) as usize
}

fn find(table: &[[u32; 2]], wanted: u32) -> Option<u32> {
    let mask = table.len() - 1;
    let mut place = hash(wanted) & mask;
    loop {
        match table[place] {
            [key, value] if key == wanted => return Some(value),
            [NONE, _] => return None,
            _ => place = (place + 1) & mask,
        }
    }
}

#[kernel(always_inline, fma)]
pub fn hash_lookup(table: &[[u32; 2]], keys: &[u32], answer: &mut u32) {
    *answer = find(table, keys[index()]).unwrap_or(NONE);
}
