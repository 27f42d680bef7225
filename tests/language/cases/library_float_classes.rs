//! Floats classify, step, order and split as on the host.

fn bits(x: f64) -> u64 {
    if x.is_nan() { 1 } else { x.to_bits() }
}

pub fn case(x: u64) -> u64 {
    let (a, b, d) = (
        f32::from_bits(x as u32),
        f32::from_bits((x >> 32) as u32),
        f64::from_bits(x),
    );
    let near = (x % 2001) as f32 * 0.25 - 250.0;
    let singles = [
        a.next_up(),
        a.next_down(),
        a.midpoint(b),
        a.fract(),
        a.round(),
        near.round(),
        a.signum(),
        a.to_degrees(),
        a.to_radians(),
        a.rem_euclid(b),
        near.div_euclid(-3.5),
        a.clamp(-1.0, 2.0),
        f32::EPSILON,
        f32::MIN_POSITIVE,
    ];
    let doubles = [
        d.next_up(),
        d.midpoint(f64::MAX),
        d.round(),
        d.to_degrees(),
        d.to_radians(),
        d.recip(),
        d.rem_euclid(0.1),
        core::f64::consts::LN_10,
    ];
    let facts = [
        a.classify() as u64,
        d.classify() as u64,
        a.total_cmp(&b) as u64,
        d.is_normal().into(),
        b.is_subnormal().into(),
    ];
    let all = singles.map(f64::from).into_iter().chain(doubles).map(bits);
    all.chain(facts)
        .fold(0, |h, v| h.wrapping_mul(1_000_003).rotate_left(7) ^ v)
}
