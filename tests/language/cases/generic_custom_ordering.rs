//! A user's `Ord` and mixed-type `PartialEq` drive operators, `max`, `clamp` and tuples.

use core::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq)]
struct ByBits(u8);

impl Ord for ByBits {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0
            .count_ones()
            .cmp(&other.0.count_ones())
            .then_with(|| other.0.cmp(&self.0))
    }
}

impl PartialOrd for ByBits {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<u32> for ByBits {
    fn eq(&self, ones: &u32) -> bool {
        self.0.count_ones() == *ones
    }
}

pub fn case(x: u64) -> u64 {
    let all @ [a, b, c, ..] = x.to_le_bytes().map(ByBits);
    let picks = [
        a.max(b),
        c.clamp(ByBits(3), ByBits(0x1f)),
        *all.iter().min().unwrap(),
        core::cmp::min(b, c),
    ];
    let facts = [
        (a, 1) <= (b, 0),
        Some(c) > None,
        all[..3] < all[3..],
        a != 2,
        [a, b] == [1, 0],
        a.cmp(&c).reverse().is_le(),
    ];
    let h = picks.into_iter().fold(0, |h, ByBits(p)| h << 8 | p as u64);
    facts
        .into_iter()
        .fold(h, |h, fact| h << 1 | u64::from(fact))
}
