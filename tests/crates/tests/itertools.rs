//! Kernels that call `itertools`.

use itertools::{Itertools, iproduct, izip};

fn windows(x: u64) -> u64 {
    x.to_le_bytes()
        .iter()
        .tuple_windows()
        .map(|(a, b)| a.abs_diff(*b) as u64)
        .sum()
}

fn macros(x: u64) -> u64 {
    let (a, b) = (x.to_le_bytes(), x.to_be_bytes());
    let zipped: u64 = izip!(&a, &b, 0u64..)
        .map(|(a, b, i)| (a ^ b) as u64 * i)
        .sum();
    zipped
        + iproduct!(0..x % 4, 0..3u64)
            .map(|(i, j)| i * j)
            .sum::<u64>()
}

fn extremes(x: u64) -> u64 {
    let (low, high) = x.to_le_bytes().into_iter().minmax().into_option().unwrap();
    low as u64 * 256 + high as u64 + x.to_le_bytes().iter().position_max().unwrap() as u64
}

fn merging(x: u64) -> u64 {
    (0..x % 7)
        .merge(2..5)
        .dedup()
        .interleave(10..13)
        .fold(0, |sum, n| sum * 3 + n)
}

kernel_crates::agree!(windows, macros, extremes, merging);
