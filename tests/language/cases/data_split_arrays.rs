//! What is left of an array that a pattern moved from is dropped piece by piece, the last piece first.

use core::cell::Cell;

struct Item<'a>(&'a Cell<u64>, u64);

impl Drop for Item<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(23) ^ self.1);
    }
}

fn middle<'a>([_, _, kept, ..]: [Item<'a>; 5], x: u64) -> Option<Item<'a>> {
    x.checked_sub(9)?;
    Some(kept)
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let items = || [1, 2, 3, 4, 5].map(|n| Item(&log, n));
    middle(items(), x);
    let [_, _run @ .., _, _] = items();
    {
        let maybe = items();
        if x & 1 == 1 {
            let [_, _second, _, _fourth, _] = maybe;
        }
    }
    'early: {
        let pairs = [6, 8, 10].map(|n| (Item(&log, n), Item(&log, n + 1)));
        if x & 2 == 2 {
            break 'early;
        }
        let [_, (_, _inner), _] = pairs;
    }
    log.get()
}
