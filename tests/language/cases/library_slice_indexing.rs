//! `get` takes every kind of range, and slices compare, copy and lend disjoint parts.

use core::ops::Bound::{Excluded, Included};

pub fn case(x: u64) -> u64 {
    let mut bytes = (x ^ 0x0807_0605_0403_0201).to_le_bytes();
    let (a, b) = ((x % 10) as usize, (x / 10 % 10) as usize);
    let disjoint = match bytes.get_disjoint_mut([a, b]) {
        Ok([p, q]) => {
            core::mem::swap(p, q);
            2
        }
        Err(error) => error as u64,
    };
    bytes.copy_within(a / 3..=4, b / 3);
    bytes.rotate_right(a.min(8));
    let parts = [
        bytes.get(a..b),
        bytes.get(a..=b),
        bytes.get(a..),
        bytes.get(..b),
        bytes.get(..=b),
        bytes.get((Excluded(a), Included(b))),
        bytes.split_at_checked(a).map(|p| p.1),
    ];
    let order = parts[2].cmp(&parts[3]) as u64 ^ u64::from(parts[3].is_some_and(|p| p == [1, 2]));
    let pair = <&[u8; 2]>::try_from(parts[0].unwrap_or(&[])).map_or(0, |p| u16::from_be_bytes(*p));
    parts
        .iter()
        .fold(disjoint ^ order << 2 ^ u64::from(pair) << 8, |h, part| {
            h.wrapping_mul(4099)
                ^ part.map_or(1, |p| {
                    p.len() as u64 * 256 + u64::from(*p.last().unwrap_or(&0))
                })
        })
}
