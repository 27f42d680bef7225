//! Temporaries that outlive their statement, and constants that outlive their function.
use core::cell::Cell;

struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(31) ^ self.1);
    }
}

fn table(odd: bool) -> &'static [u64] {
    if odd { &[1, 2 + 3] } else { &[8, 13, 21] }
}

fn early(log: &Cell<u64>, x: u64) -> Option<u64> {
    let pair = (Noisy(log, 1), x.checked_sub(9)?, Noisy(log, 2));
    let (first, number, _) = pair;
    Some(first.1 ^ number)
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    {
        let kept = &Noisy(&log, 3).1;
        let _ = Noisy(&log, 4);
        let inside = Some(&Noisy(&log, 5));
        match Some(Noisy(&log, 6)) {
            Some(noisy) if noisy.1 < x => drop(noisy),
            _ => log.set(log.get() ^ 99),
        }
        if let Noisy(_, 0) = &Noisy(&log, x & 1) {
            log.set(!log.get());
        } else {
            log.set(log.get() >> 1);
        }
        log.set(log.get() ^ kept ^ inside.map_or(0, |noisy| noisy.1));
    }
    let number = early(&log, x).unwrap_or(7);
    log.get() ^ number ^ table(x & 1 == 1).iter().sum::<u64>()
}
