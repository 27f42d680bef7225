//! Variables that are set later, on some paths only, and partly moved.

use core::cell::Cell;

struct Token<'a>(&'a Cell<u64>, u64);

impl Drop for Token<'_> {
    fn drop(&mut self) {
        self.0
            .update(|log| log.wrapping_mul(17).wrapping_add(self.1));
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(0);
    for round in 0..3 {
        let (spare, chosen);
        let mut pair = (Token(&log, 1), Some(Token(&log, 2)));
        if x >> round & 1 == 1 {
            spare = Token(&log, 3);
            chosen = &spare;
        } else {
            chosen = &pair.0;
        }
        let weight = chosen.1;
        match pair.1 {
            Some(token) if x >> round & 2 == 0 => drop(token),
            _ if weight == 3 => continue,
            _ => {}
        }
        pair.1 = Some(Token(&log, 4 + weight));
        let [_, middle, ..] = [5, 6, 8, 9].map(|n| Token(&log, n));
        core::mem::forget(if x & 8 == 0 { middle } else { pair.0 });
    }
    log.get()
}
