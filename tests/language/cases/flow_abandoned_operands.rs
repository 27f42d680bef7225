//! A jump drops the operands gathered so far ahead of temporaries, and `let`-`else` ends all of its own.

use core::cell::Cell;

struct Item<'a>(&'a Cell<u64>, u64);

impl Drop for Item<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(23) ^ self.1);
    }
}

struct Three<'a>(Item<'a>, Item<'a>, Item<'a>);

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let item = |n| Item(&log, n);
    for round in 0..3 {
        let step = x >> (round * 3) & 7;
        let (first, owned) = (item(1), item(2));
        let once = move |_: u64, _: u64| drop(owned);
        let _last = item(3);
        _ = (first, item(4).1, item(5), item(6).1, step != 0 || continue);
        once(item(7).1, if step == 1 { continue } else { 0 });
        let base = || Three(item(8), item(9), item(10));
        let Three(_a, _b, _c) = Three {
            2: item(11),
            0: item(12),
            ..if step == 2 { continue } else { base() }
        };
        [item(16)][if step == 4 { continue } else { 0 }] = item(17);
        let (_, ref _kept, 5..) = (item(13), item(14), step) else {
            item(15);
            continue;
        };
    }
    log.get()
}
