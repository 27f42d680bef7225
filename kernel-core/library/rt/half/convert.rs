//! Conversions between `f32` and the bits of the 16-bit formats, rounding to nearest even.

/// The difference between the exponent biases of `f32` and `f16`, in place in an `f32`.
const REBIAS: u32 = 112 << 23u32;

pub fn f16_to_f32(bits: u16) -> f32 {
    let magnitude = ((bits & 0x7fff) as u32) << 13u32;
    // The product moves the exponent, and normalises a subnormal.
    let finite = f32::from_bits(magnitude) * f32::from_bits(REBIAS.wrapping_add(127 << 23u32));
    let widened = if bits & 0x7c00 == 0x7c00 {
        magnitude | 0x7f80_0000
    } else {
        finite.to_bits()
    };
    f32::from_bits(widened | ((bits & 0x8000) as u32) << 16u32)
}

/// Drops the low `dropped` bits, to nearest even.
fn round_off(bits: u32, dropped: u32) -> u32 {
    let below_half = u32::MAX.wrapping_shr(33u32.wrapping_sub(dropped));
    bits.wrapping_add(below_half)
        .wrapping_add(bits.wrapping_shr(dropped) & 1)
        .wrapping_shr(dropped)
}

pub fn f32_to_f16(value: f32) -> u16 {
    let a = value.abs();
    let magnitude: u32 = if a.is_nan() {
        0x7e00 | a.to_bits() >> 13u32 & 0x3ff
    } else if a < 6.1035156e-5 {
        // The ULP of 0.5 in `f32` equals that of a subnormal `f16`, so the sum does the rounding.
        (a + 0.5).to_bits() & 0x7ff
    } else {
        round_off(a.to_bits().wrapping_sub(REBIAS), 13).min(0x7c00)
    };
    (magnitude | value.to_bits() >> 16u32 & 0x8000) as u16
}

pub fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16u32)
}

/// Makes a NaN quiet, and keeps its sign and payload, as `half` does.
pub fn quiet(value: f32) -> f32 {
    f32::from_bits(value.to_bits() | if value.is_nan() { 0x0040_0000 } else { 0 })
}

/// Widens to `f64`, keeping a NaN's sign and payload, which `as f64` does not promise.
pub fn quiet_f64(value: f32) -> f64 {
    if !value.is_nan() {
        return value as f64;
    }
    let bits = value.to_bits() as u64;
    f64::from_bits(bits >> 31u32 << 63u32 | 0x7ff8 << 48u32 | (bits & 0x003f_ffff) << 29u32)
}

pub fn f32_to_bf16(value: f32) -> u16 {
    (if value.is_nan() {
        value.to_bits() >> 16u32 | 0x40
    } else {
        round_off(value.to_bits(), 16)
    }) as u16
}

/// Clears the low 32 bits, unless the value is a NaN. `half` rounds only the rest when it has no instruction.
pub fn upper_word(value: f64) -> f64 {
    if value.is_nan() {
        return value;
    }
    f64::from_bits(value.to_bits() & !0xffff_ffff)
}

/// Rounds to odd, which avoids double rounding when the result is narrowed again.
pub fn to_odd(value: f64) -> f32 {
    if value.is_nan() {
        let upper = (value.to_bits() >> 32u32) as u32;
        return f32::from_bits(upper & 0x8000_0000 | 0x7fc0_0000 | upper << 3u32 & 0x003f_ffff);
    }
    let near = value as f32;
    let towards_zero = near
        .to_bits()
        .wrapping_sub(((near as f64).abs() > value.abs()) as u32);
    f32::from_bits(towards_zero | (near as f64 != value) as u32)
}
