//! `Pin`, and how long the temporaries of `pin!` live.

use core::cell::Cell;
use core::pin::{Pin, pin};

struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().rotate_left(7) ^ self.1);
    }
}

impl Noisy<'_> {
    fn bump(mut self: Pin<&mut Self>) -> u64 {
        self.1 ^= 0x50;
        self.0.get()
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let seen = {
        let mut kept = pin!(Noisy(&log, Noisy(&log, 1).1 + 1));
        let borrowed = pin!(&Noisy(&log, 3));
        let before = kept.as_mut().bump();
        kept.set(Noisy(&log, borrowed.1 + 1));
        let during = pin!(Noisy(&log, Noisy(&log, 5).1 + 1)).bump();
        let alive = pin!(&Noisy(&log, 7)).0.get();
        before ^ during << 1 ^ alive << 2
    };
    let mut slot = Some(x >> 3);
    *Pin::new(&mut slot).as_pin_mut().unwrap() ^= 1;
    let is_less = Pin::new(&slot) < Pin::new(&Some(9));
    log.get() ^ seen ^ u64::from(is_less)
}
