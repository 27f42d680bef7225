//! An array's iterator drops what it did not hand out, and adapters drop what they skip.

use core::cell::Cell;

struct Item<'a>(&'a Cell<u64>, u64);

impl Drop for Item<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(19) ^ self.1);
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(1);
    let items = || core::array::from_fn::<_, 5, _>(|i| Item(&log, i as u64 + 1));
    for item in items() {
        if item.1 == x % 7 {
            break;
        }
    }
    let kept = items()
        .into_iter()
        .rev()
        .filter(|item| x >> item.1 & 1 == 1)
        .nth(1);
    let best = items().into_iter().min_by_key(|item| item.1 ^ x & 7);
    drop(kept.or(best));
    items()
        .into_iter()
        .skip((x % 4) as usize)
        .take(2)
        .for_each(core::mem::forget);
    items().into_iter().last();
    let some = items().into_iter().take((x % 7) as usize);
    some.rev().for_each(drop);
    log.get()
}
