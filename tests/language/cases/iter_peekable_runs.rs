//! `peekable`, `next_if`, `by_ref`, `map_while` and `fuse` share one iterator.

pub fn case(x: u64) -> u64 {
    let mut digits = (0..32).map(|i| (x >> (2 * i)) as u8 & 3).peekable();
    let mut h = 0u64;
    for _ in 0..3 {
        let Some(digit) = digits.next() else { break };
        let mut run = 1;
        while digits.next_if_eq(&digit).is_some() {
            run += 1;
        }
        if let Some(next) = digits.peek_mut() {
            *next ^= 1;
        }
        h = h << 8 | run << 2 | digit as u64;
    }
    let taken: u8 = digits.by_ref().map_while(|d| d.checked_sub(1)).sum();
    let mut flip = false;
    let mut stutter = core::iter::from_fn(|| {
        flip = !flip;
        flip.then(|| digits.next()).flatten()
    })
    .fuse();
    let seen = [stutter.next(), stutter.next(), stutter.next()]
        .iter()
        .flatten()
        .count();
    h << 24 | (taken as u64) << 16 | (seen as u64) << 8 | digits.count() as u64
}
