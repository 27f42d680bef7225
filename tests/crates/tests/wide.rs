//! `wide`, which is SSE2 or NEON throughout.

use kernel_crates::unit;
use wide::{f32x4, f32x8, f64x2, i16x8, u8x16, u32x4};

fn floats(x: u64) -> u64 {
    let v = f32x4::from([unit(x), -1.5, unit(x >> 16) * 9.0, 2.5]);
    let w = (v.abs().sqrt() + v.round().max(v.sin())).exp();
    let wider = (f32x8::splat(unit(x)) * f32x8::PI).ln().reduce_add();
    let doubles = f64x2::from([x as f64, 0.3]).floor().cos().reduce_add();
    u64::from(w.reduce_add().to_bits()) << 32 ^ u64::from(wider.to_bits()) ^ doubles.to_bits()
}

fn integers(x: u64) -> u64 {
    let words = (u32x4::splat(x as u32) * u32x4::from([1, 3, 5, 7])) >> 3u32;
    let shorts = i16x8::splat(x as i16).saturating_add(i16x8::splat(30_000));
    let bytes = u8x16::splat(x as u8).min(u8x16::splat(99)).to_array();
    u64::from(words.to_array()[3]) << 32 ^ shorts.reduce_add() as u64 ^ u64::from(bytes[5])
}

kernel_crates::agree!(floats, integers);
