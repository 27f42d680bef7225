//! Ranges skip far in one step, and stop at the ends of their type.

pub fn case(x: u64) -> u64 {
    let n = x as usize;
    let mut inclusive = (x as u8 / 2)..=200;
    let jumped = inclusive.nth(n % 250);
    let mut signed = i8::MIN..(x as i8);
    let values = [
        (0..u64::MAX).nth(n),
        (5..=u64::MAX).rev().nth(n),
        (0..x).step_by(n / 5 + 1).last(),
        (x..u64::MAX).step_by(usize::MAX / 3).nth(2),
        (0..x).max(),
        jumped.map(u64::from),
        inclusive.next_back().map(u64::from),
        Some(inclusive.len() as u64),
        signed.nth_back(n % 300).map(|v| v as u64),
        signed.step_by(100).last().map(|v| v as u64),
        ('\u{d7f0}'..='\u{e010}').nth(n % 40).map(u64::from),
        ('a'..'z').rev().nth(n % 30).map(u64::from),
        (x / 2..).step_by(3).nth(4),
        Some((3..=x % 20).sum()),
        Some((0.5..9.5).contains(&(x as f32)).into()),
    ];
    values
        .iter()
        .fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v.unwrap_or(11))
}
