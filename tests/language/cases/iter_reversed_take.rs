//! A reversed `take` drops the items that it skips in std's order, whether or not it stops early.
use core::cell::Cell;

struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(31) ^ self.1);
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let items = || [1, 2, 3, 4, 5, 6].map(|id| Noisy(&log, id)).into_iter();
    let count = (x % 8) as usize;
    let sum = items().take(count).rev().fold(0, |sum, item| sum + item.1);
    let mut taken = items().take(count);
    let partial = taken.try_rfold(0, |sum, item| (item.1 != 2).then(|| sum + item.1));
    let left = taken.len() as u64;
    drop(taken);
    log.get() ^ sum << 8 ^ partial.unwrap_or(99) << 16 ^ left << 24
}
