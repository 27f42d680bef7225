//! Sorts leave ties where the host does, and searches find the same duplicate.

use core::cmp::Reverse;

pub fn case(x: u64) -> u64 {
    let mut state = x;
    let mut long: [u8; 30] = core::array::from_fn(|_| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 59) as u8
    });
    let mut short: [u8; 20] = long[..20].try_into().unwrap();
    let mut comparisons = 0u64;
    short[..(x % 21) as usize].sort_unstable_by(|a, b| {
        comparisons += 1;
        (a / 8).cmp(&(b / 8))
    });
    short[8..].sort_unstable_by_key(|v| Reverse(v % 3));
    long.sort_unstable();
    let wanted = (x % 33) as u8;
    let found = match long.binary_search(&wanted) {
        Ok(at) => at,
        Err(at) => 64 + at,
    };
    let places = found << 16
        | long.partition_point(|&v| v < wanted) << 8
        | long
            .binary_search_by_key(&(wanted / 4), |v| v / 4)
            .unwrap_or(99);
    let start = (places as u64) << 12 | comparisons << 1 | u64::from(short.is_sorted());
    short
        .iter()
        .chain(&long)
        .fold(start, |h, &v| h.wrapping_mul(33) ^ u64::from(v))
}
