//! Ranges as values: generic bounds, fields, and exhaustion.

use core::ops::{Bound, Range, RangeBounds};

fn resolve(range: impl RangeBounds<usize>, length: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&n) => n,
        Bound::Excluded(n) => n + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound().cloned() {
        Bound::Included(n) => n + 1,
        Bound::Excluded(n) => n,
        Bound::Unbounded => length,
    };
    Range { start, end }
}

pub fn case(x: u64) -> u64 {
    let (n, bytes) = (x as usize % 8, x.to_le_bytes());
    let open = (Bound::Excluded(n), Bound::Unbounded);
    let ranges = [
        resolve(.., 8),
        resolve(n.., 8),
        resolve(..=n, 8),
        resolve(open, 8),
        resolve(3..n, 8),
    ];
    let mut h = bytes[open].len() as u64;
    for range in ranges {
        h = h * 67
            + bytes
                .get(range.clone())
                .map_or(60, |s| s.len() + range.start) as u64;
    }
    let mut top = 253..=255u8;
    top.nth(n);
    h << 2 | (top.is_empty() as u64) << 1 | top.contains(&255) as u64
}
