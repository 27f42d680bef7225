//! Whole iterators compared, cycled, cloned and reduced.

use core::iter::{empty, once, repeat_n, zip};

pub fn case(x: u64) -> u64 {
    let nibbles = (0..6).map(move |i| (x >> (4 * i)) as u8 & 15);
    let pattern = [1, 0].into_iter().cycle().take(6);
    let facts = [
        nibbles.clone().eq(once(x as u8).chain(repeat_n(0, 5))),
        nibbles.clone().lt(pattern.clone()),
        nibbles.clone().cmp(empty()).is_gt(),
        nibbles.clone().rev().is_sorted(),
    ];
    let dot = zip(nibbles.clone(), pattern)
        .map(|(a, b)| a * b)
        .reduce(|a, b| a / 2 + b);
    let running = nibbles
        .clone()
        .scan(0, |sum, n| {
            *sum += n;
            (*sum < 30).then_some(*sum)
        })
        .last();
    let checked: Result<u32, u8> = nibbles
        .map(|n| if n == 15 { Err(n) } else { Ok(n as u32) })
        .sum();
    let h = facts.iter().fold(0, |h, &f| h * 2 + f as u64);
    h | (dot.unwrap() as u64) << 8
        | (running.unwrap_or(0) as u64) << 16
        | (checked.unwrap_or_else(u32::from) as u64) << 24
}
