//! Closures capture fields, not whole variables, which decides what is copied and when it drops.

use core::cell::Cell;

struct Loud<'a>(&'a Cell<u64>, u64);

impl Drop for Loud<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() << 4 | self.1);
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(0);
    let mut point = (x & 0xff, x >> 8 & 0xff);
    let mut own = move || {
        point.0 += 1;
        point.0
    };
    let mut copy = own;
    point.1 += own() + own() + copy();
    {
        let parts = (Loud(&log, 1), Loud(&log, 2), Loud(&log, 3));
        let untouched = Loud(&log, 4);
        {
            let eat = || {
                let _ = untouched;
                drop(parts.1);
                log.set(log.get() << 4 | 5)
            };
            if x & 1 == 1 {
                eat();
            }
            Loud(&log, 6);
        }
        let through = &mut point;
        let mut poke = move || through.0 ^= 0x55;
        poke();
    }
    log.get() << 24 | point.0 << 12 | point.1
}
