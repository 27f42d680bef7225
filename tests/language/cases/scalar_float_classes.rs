//! Classification, total order and neighbours of floats.

use core::cmp::Ordering;
use core::num::FpCategory;

pub fn case(x: u64) -> u64 {
    let (a, b) = (f32::from_bits(x as u32), f32::from_bits((x >> 32) as u32));
    let class = match f64::from_bits(x).classify() {
        FpCategory::Nan => 1,
        FpCategory::Infinite => 2,
        FpCategory::Zero | FpCategory::Subnormal => 3,
        FpCategory::Normal => 4,
    };
    let order = (a.total_cmp(&b) as i8 + 1) as u64;
    let partial = match a.partial_cmp(&b) {
        None => 0,
        Some(Ordering::Less) => 1,
        Some(o) => 2 + o.is_gt() as u64,
    };
    let next = if a.is_nan() {
        0
    } else {
        a.next_up().to_bits() ^ a.clamp(-1.5, 9.0).next_down().to_bits() >> 1
    };
    let flags = a.is_subnormal() as u64
        | (b.is_sign_negative() as u64) << 1
        | ((0.0..1.0).contains(&a) as u64) << 2;
    let small = (x % 1000) as f32 - 500.5;
    let rest = (small.rem_euclid(7.0) * 2.0
        + small.div_euclid(7.0).abs()
        + small.round_ties_even().abs()) as u64;
    (next as u64) << 32 | rest << 12 | class << 8 | order << 6 | partial << 4 | flags
}
