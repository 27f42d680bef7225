//! When temporaries die: conditions, scrutinees, `if let`, tails and extended borrows.

use core::cell::Cell;

struct Note<'a>(&'a Cell<u64>, u64);

impl Drop for Note<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(31) ^ self.1);
    }
}

impl Note<'_> {
    fn odd(&self, x: u64) -> Option<u64> {
        (x >> self.1 & 1 == 1).then_some(self.1)
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(1);
    let note = |n| Note(&log, n);
    {
        let _extended = (&note(1), [&note(2).1]);
        if note(3).odd(x).is_some() {
            note(4);
        }
        if let Some(n) = note(0).odd(x) {
            note(n + 5);
        } else {
            note(6);
        }
        match note(2).odd(x) {
            Some(_) if note(1).odd(x).is_none() => drop(note(7)),
            _ => _ = note(8),
        }
        let _both = note(9).1 > x % 16 || note(10).1 == x % 16;
        let _tail = {
            let _local = note(11);
            note(12).1
        } + note(13).1;
    }
    log.get()
}
