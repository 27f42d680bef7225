//! A closure that takes a value apart captures only the parts that it names.
use core::cell::Cell;

struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(31) ^ self.1);
    }
}

struct Options {
    scale: u64,
    offset: u64,
}

fn unbounded() -> &'static usize {
    &size_of::<u32>()
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let mut total = 0;
    {
        let mut trio = (Noisy(&log, 1), Noisy(&log, 2), 5u64);
        let take_second = || {
            let (_, second, ref mut count) = trio;
            *count += second.1;
        };
        take_second();
        log.set(log.get() ^ trio.2);
    }
    let base = Options {
        scale: 3,
        offset: x,
    };
    let mut calls = 0;
    let mut next = move || {
        calls += 1;
        Options {
            scale: calls,
            ..base
        }
    };
    for _ in 0..3 {
        let options = next();
        total ^= options.offset.wrapping_mul(options.scale);
    }
    log.get() ^ total ^ base.scale ^ *unbounded() as u64
}
