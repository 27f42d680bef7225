//! `peekable`, `scan`, `map_while`, `fuse` and the sources keep their state between calls.

use core::iter;

pub fn case(x: u64) -> u64 {
    let mut h = 0u64;
    let mut note = |v: u64| h = h.wrapping_mul(131).wrapping_add(v);
    let mut bytes = x.to_le_bytes().into_iter().peekable();
    while let Some(b) = bytes.next_if(|b| b % 4 != 3) {
        note(u64::from(b) + bytes.peek().map_or(0, |&p| p.into()));
    }
    note(bytes.next_if_eq(&255).is_some().into());
    note(bytes.len() as u64 + bytes.next_back().map_or(1, u64::from));
    let sums = x.to_be_bytes().into_iter().scan(0u8, |sum, b| {
        *sum = sum.checked_add(b)?;
        Some(*sum)
    });
    sums.map_while(|s| 250u8.checked_sub(s))
        .for_each(|s| note(s.into()));
    let mut tick = x % 3;
    let mut flicker = iter::from_fn(|| {
        tick += 1;
        (tick % 4 != 0).then_some(tick)
    })
    .fuse();
    (0..6).for_each(|_| note(flicker.next().unwrap_or(50)));
    let halves = iter::successors(Some(x), |v| (*v > 9).then(|| v / 10));
    iter::once(4)
        .chain(iter::repeat_n(x, 2))
        .chain(halves)
        .chain(iter::repeat_with(|| 6).take(2))
        .for_each(&mut note);
    h
}
