//! `try_fold`, sums of `Option` and `Result`, and comparisons of iterators stop early.

use core::ops::ControlFlow;

pub fn case(x: u64) -> u64 {
    let bytes = x.to_le_bytes();
    let mut rest = bytes.iter();
    let sum = rest.try_fold(0u8, |sum, &b| sum.checked_add(b));
    let stop = bytes.iter().try_for_each(|&b| {
        if b > 99 {
            ControlFlow::Break(b)
        } else {
            ControlFlow::Continue(())
        }
    });
    let total: Option<u32> = bytes.iter().map(|&b| u32::from(b).checked_sub(1)).sum();
    let product: Result<u64, u8> = bytes
        .iter()
        .map(|&b| {
            if b < 200 {
                Ok(u64::from(b % 5 + 1))
            } else {
                Err(b)
            }
        })
        .product();
    let all: Result<(), usize> = bytes
        .iter()
        .enumerate()
        .map(|(i, &b)| if b == 0 { Err(i) } else { Ok(()) })
        .collect();
    let values = [
        sum.map_or(300, u64::from),
        rest.len() as u64,
        stop.break_value().map_or(1, u64::from),
        total.map_or(2, u64::from),
        product.unwrap_or_else(u64::from),
        all.err().map_or(9, |i| i as u64),
        bytes.iter().cmp(bytes.iter().rev().take(7)) as u64,
        bytes.iter().le(&bytes[1..]).into(),
        bytes.iter().is_sorted_by_key(|b| b / 64).into(),
        bytes.into_iter().reduce(|a, b| a / 2 ^ b).unwrap().into(),
        [0.0f32; 0].iter().sum::<f32>().to_bits().into(),
    ];
    values.iter().fold(0, |h, v| h.wrapping_mul(1_000_003) ^ v)
}
