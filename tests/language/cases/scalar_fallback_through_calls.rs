//! An unconstrained literal falls back to `i32` or `f64`, even through generics and casts.

use core::mem::size_of_val;

fn width<T>(_: T) -> u64 {
    size_of::<T>() as u64
}

pub fn case(x: u64) -> u64 {
    let a = 1 << (x % 32);
    let b = [0.1, 0.2][x as usize & 1] * 3.0;
    let c = !0 as u64 >> (x % 7);
    let mut late = 200;
    let early = size_of_val(&late) as u64;
    late ^= x as u8;
    let d = (1 << 31) as u64;
    let e = -1 as i8 as u16 as u64;
    let f = 65 as char;
    let g = { 3_000_000_000 } as u32;
    let widths = width(a) | width(b) << 4 | early << 8 | width((1, 2.0, 3u8).1) << 12;
    (a as u64 ^ (b * 1e17) as u64 ^ c ^ d ^ e ^ f as u64 ^ g as u64 ^ late as u64).rotate_left(16)
        ^ widths
}
