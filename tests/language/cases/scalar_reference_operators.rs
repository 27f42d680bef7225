//! Arithmetic and comparison through references to numbers.

pub fn case(x: u64) -> u64 {
    let (a, b) = (&(x as u16 as u32), &((x >> 20) as u8 as u32));
    let mut h = a + b;
    h += b;
    h ^= &3 * a;
    h <<= &2u8;
    let negative = -&(h as i64);
    let flipped = !a >> 3i64;
    let compared = (&a < &b) as u64 + 2 * (a == b) as u64 + 4 * (a.max(b) == a) as u64;
    let half = &0.5 * &(h as f32) + &1.0;
    let both = &(x & 1 == 0) & &(x & 2 == 0);
    let sum: u32 = [a, b, &h].into_iter().sum();
    (negative as u64).rotate_left(30)
        ^ flipped as u64
        ^ compared << 60
        ^ half as u64
        ^ (both as u64) << 59
        ^ (sum as u64) << 9
}
