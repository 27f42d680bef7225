//! Adapters call their closures exactly as often, and in the order, that `core` does.

use core::cell::Cell;

pub fn case(x: u64) -> u64 {
    let log = Cell::new(x);
    let note = |n: u64| {
        log.set(log.get().wrapping_mul(33) ^ n);
        n
    };
    let n = x % 6;
    let a = (0..n)
        .map(note)
        .zip((10..13).map(note))
        .fold(0, |h, (p, q)| h * 3 + p + q);
    let b = (20..30).map(note).skip(2).step_by(3).nth(n as usize / 2);
    let c = (0..n)
        .map(note)
        .chain((5..7).map(note))
        .rev()
        .find(|v| v % 4 == 1);
    let d = (0..9)
        .inspect(|&v| _ = note(v))
        .take_while(|&v| v < n)
        .last();
    let e = (1..=n).map(note).max_by_key(|&v| note(v % 3));
    let f = core::iter::repeat_with(|| note(7)).take(n as usize).count();
    [b, c, d, e]
        .into_iter()
        .fold(log.get() ^ a ^ f as u64, |h, v| {
            h.rotate_left(7) ^ v.unwrap_or(50)
        })
}
