//! Double-ended and exact-size behaviour of stacked adapters.

pub fn case(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let n = (x % 5) as usize;
    let mut stack = bytes
        .iter()
        .copied()
        .enumerate()
        .skip(1)
        .zip('a'..='e')
        .take(n + 2);
    let length = stack.len_hint();
    let front = stack
        .next()
        .map_or(0, |((i, b), c)| i as u64 + b as u64 + c as u64);
    let mut ends = bytes.iter().enumerate().skip(n).step_by(2);
    let back = ends
        .next_back()
        .map_or(0, |(i, &b)| i as u64 * 256 + b as u64);
    let left = ends.len();
    let at = bytes.iter().rposition(|b| b & 1 == 1).unwrap_or(9);
    let folded = (1..4u16)
        .zip(&bytes[n..])
        .rfold(0, |h, (i, b)| h * 7 + i as u64 * *b as u64);
    let third = (-9..=x as i8).nth_back(2).unwrap_or(-99);
    front
        ^ back << 10
        ^ ((length << 8 | left << 4 | at) as u64) << 22
        ^ folded << 34
        ^ (third as u64) << 54
}

trait LenHint: Iterator {
    fn len_hint(&self) -> usize {
        self.size_hint().0
    }
}

impl<I: Iterator> LenHint for I {}
