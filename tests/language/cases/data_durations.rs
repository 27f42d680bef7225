//! `Duration` carries, borrows, saturates and converts.

use core::time::Duration;

pub fn case(x: u64) -> u64 {
    let a = Duration::new(x >> 1, x as u32);
    let b = Duration::from_micros(x.rotate_left(20)) + Duration::from_mins(x % 9);
    let all = [
        a.saturating_add(a),
        a.saturating_sub(b),
        a.saturating_mul(x as u32 >> 28),
        a.abs_diff(b),
        a.checked_div(x as u32).unwrap_or_default(),
        3 * b / 7,
        [b, Duration::from_nanos(x), Duration::from_hours(2)]
            .iter()
            .sum(),
    ];
    let start = b.as_secs_f64().to_bits() ^ u64::from(b.as_secs_f32().to_bits());
    all.iter().fold(start, |h, d| {
        let ticks = d.as_nanos() ^ d.as_micros() ^ d.as_millis();
        h.rotate_left(7)
            ^ (ticks ^ ticks >> 64) as u64
            ^ u64::from(d.subsec_micros())
            ^ d.is_zero() as u64
    })
}
