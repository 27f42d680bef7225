//! Every kind of exit from a block with many destructors drops exactly the live values, in order.

use core::cell::Cell;

struct Item<'a>(&'a Cell<u64>, u64);

impl Drop for Item<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(23) ^ self.1);
    }
}

/// Declares nine more variables with destructors.
macro_rules! nine {
    ($log:expr, $first:expr) => {
        let [a, b, c] = [0, 3, 6].map(|n| n + $first);
        let three = |n| (Item($log, n), Item($log, n + 1), Item($log, n + 2));
        let (_a, _b, _c) = three(a);
        let (_d, _e, _f) = three(b);
        let (_g, _h, _i) = three(c);
    };
}

fn run(log: &Cell<u64>, x: u64) -> Option<[u64; 9]> {
    let (moved, late);
    moved = Item(log, 1);
    nine!(log, 10);
    (x & 31 != 0).then_some(())?;
    late = Item(log, 2);
    let kept = 'rounds: loop {
        'round: for round in 0..3 {
            let step = x >> (round * 3) & 7;
            nine!(log, 20);
            let value = 'value: {
                nine!(log, 30);
                if step == 1 {
                    continue 'round;
                }
                nine!(log, 40);
                match step {
                    2 => break 'value Item(log, 3),
                    3 => break 'rounds Item(log, 4),
                    4 => return Some([round + late.1; 9]),
                    _ => Item(log, Item(log, 5).1 + step),
                }
            };
            let (6 | 3 | 10) = value.1 else { continue };
        }
        break moved;
    };
    nine!(log, 50);
    Some([Item(log, 6).1 + kept.1; 9])
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let result = run(&log, x).map_or(0, |all| all.iter().sum());
    log.get() ^ result
}
