//! Durations from floats round to the nearest nanosecond, and ties to even.

use core::time::Duration;

pub fn case(x: u64) -> u64 {
    let digest = |time: Duration| time.as_secs().rotate_left(31) ^ u64::from(time.subsec_nanos());
    let near_tie = ((x % 2_000_000_000) as f64 + 0.5) / 1e9;
    let seconds = [
        f64::from_bits(x),
        near_tie,
        x as f64,
        (x % 4096) as f64 / 1024.0,
    ];
    let doubles = seconds.iter().fold(0u64, |h, &seconds| {
        h.rotate_left(5) ^ Duration::try_from_secs_f64(seconds).map_or(1, digest)
    });
    let single = Duration::try_from_secs_f32(f32::from_bits(x as u32));
    let is_negative = single == Duration::try_from_secs_f32(-1.0);
    let time = Duration::from_nanos_u128(u128::from(x) * 3 + 1);
    let scaled = digest(time.mul_f64(0.7)) ^ digest(time.div_f32(3.5));
    let ratio = time.div_duration_f32(Duration::from_millis(1500)).to_bits();
    doubles ^ single.map_or(u64::from(is_negative), digest) ^ scaled << 1 ^ u64::from(ratio)
}
