//! Which of a user's comparison methods tuples and derives call, and in what order.

use core::cell::Cell;
use core::cmp::Ordering;

struct Spy<'a>(&'a Cell<u64>, u64);

impl Spy<'_> {
    fn noting(&self, method: u64) -> u64 {
        self.0.set(self.0.get().wrapping_mul(7) ^ method);
        self.1
    }
}

impl PartialEq for Spy<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.noting(1) == other.1
    }
    fn ne(&self, other: &Self) -> bool {
        self.noting(2) != other.1
    }
}

impl PartialOrd for Spy<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.noting(3).partial_cmp(&other.1)
    }
    fn ge(&self, other: &Self) -> bool {
        self.noting(4) >= other.1
    }
}

#[derive(PartialEq)]
struct Mixed<'a>(Spy<'a>, usize, Spy<'a>, &'a u8);

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let bit = |at: u32| x >> at & 1;
    let pair = |at| (Spy(&log, bit(at)), Spy(&log, bit(at + 1)));
    let mixed = |at, byte| Mixed(pair(at).0, bit(at + 2) as usize, pair(at).1, byte);
    let facts = [
        pair(0) != pair(2),
        pair(0) >= pair(2),
        pair(1) < pair(3),
        mixed(0, &0) == mixed(4, &(bit(3) as u8)),
    ];
    facts
        .iter()
        .fold(log.get(), |h, &fact| h << 1 | fact as u64)
}
