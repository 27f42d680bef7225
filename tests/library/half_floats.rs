//! `f16` and `bf16` give the bits of the `half` crate.

use kernel_rt::half::{bf16, f16};
use kernel_rt::prelude::*;
use kernel_suite::on_each_device;

macro_rules! results {
    ($name:ident, $T:ident) => {
        fn $name(a: $T, b: $T, word: u64) -> [$T; 16] {
            let constants = [
                $T::EPSILON,
                $T::MAX,
                $T::MIN,
                $T::MIN_POSITIVE,
                $T::MAX_SUBNORMAL,
                $T::NEG_ONE,
                $T::E,
                $T::PI,
                $T::FRAC_1_PI,
                $T::FRAC_1_SQRT_2,
                $T::FRAC_2_PI,
                $T::FRAC_2_SQRT_PI,
                $T::FRAC_PI_3,
                $T::LN_10,
                $T::LN_2,
                $T::LOG10_E,
                $T::LOG10_2,
                $T::LOG2_E,
                $T::LOG2_10,
                $T::SQRT_2,
            ];
            // Halfway between two neighbours, or just beside that.
            let next = $T::from_bits(a.to_bits() ^ 1);
            let tie = (a.to_f64() + f64::from(next)) / 2.0;
            let near_tie = f64::from_bits(tie.to_bits() ^ (word & 1) << (word % 41));
            let facts = a.classify() as u8 * 32
                + (a.total_cmp(&b) as i8 + 1) as u8 * 4
                + u8::from(a < b) * 2
                + u8::from(a == -b);
            let mut total = a;
            total -= &b;
            [
                a + b,
                total,
                a * b,
                a / b,
                a % b,
                a.max(b),
                a.min(b),
                a.signum(),
                [a, b, a].iter().sum(),
                [a, b].into_iter().product(),
                $T::from_f32(f32::from_bits(word as u32)),
                $T::from_f32(near_tie as f32),
                $T::from_f64(near_tie),
                $T::from_f64_const(near_tie),
                $T::from(facts),
                constants[word as usize % constants.len()],
            ]
            .map(|value| if value.is_nan() { $T::NAN } else { value })
        }
    };
}

results!(of_f16, f16);
results!(of_bf16, bf16);

fn digest(a: f16, word: u64) -> [[u16; 16]; 2] {
    let b = (word >> 48) as u16;
    [
        of_f16(a, f16::from_bits(b), word).map(f16::to_bits),
        of_bf16(bf16::from_bits(a.to_bits()), bf16::from_bits(b), word).map(bf16::to_bits),
    ]
}

#[kernel]
fn halves(a: &[f16], words: &[u64], out: &mut [[u16; 16]; 2]) {
    *out = digest(a[index()], words[index()]);
}

#[test]
fn conversions_and_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(16);
    let edges = [0, 1, 0x7f, 0x3ff, 0x400, 0x7bff, 0x7c00, 0x7f7f, 0x7f80]
        .into_iter()
        .flat_map(|bits| [bits, bits | 0x8000]);
    let a: Vec<_> = edges
        .chain((0..=u16::MAX).step_by(29))
        .map(f16::from_bits)
        .collect();
    let words: Vec<_> = a.iter().map(|_| rng.u64(..)).collect();
    on_each_device(|device| {
        let mut out = device.zeros(a.len())?;
        halves::launch(
            device,
            a.len(),
            &device.upload(&a)?,
            &device.upload(&words)?,
            &mut out,
        )?;
        for ((&a, &word), got) in a.iter().zip(&words).zip(out.to_vec()?) {
            assert_eq!(got, digest(a, word), "{:#x} with {word:#x}", a.to_bits());
        }
        Ok(())
    });
}

/// The bits of every conversion that `half` does without a float instruction.
fn convert(bits: u16, word: u64) -> [u64; 8] {
    let (half, brain) = (f16::from_bits(bits), bf16::from_bits(bits));
    let nan = f64::from_bits(word | 0x7ff << 52 | 1);
    [
        half.to_f32().to_bits().into(),
        f32::from(brain).to_bits().into(),
        half.to_f64_const().to_bits(),
        f64::from(brain).to_bits(),
        f16::from_f32(f32::from_bits(word as u32 | 0xff << 23))
            .to_bits()
            .into(),
        bf16::from_f32(f32::from_bits(word as u32 | 0xff << 23))
            .to_bits()
            .into(),
        f16::from_f64_const(nan).to_bits().into(),
        bf16::from_f64(nan).to_bits().into(),
    ]
}

#[kernel]
fn convert_each(bits: &[u16], words: &[u64], out: &mut [u64; 8]) {
    *out = convert(bits[index()], words[index()]);
}

#[test]
fn conversions_keep_the_sign_and_payload_of_a_nan() {
    let mut rng = fastrand::Rng::with_seed(17);
    // These are the infinities and NaNs of both types.
    let bits = Vec::from_iter((0x7c00..=0x7fff).chain(0xfc00..=0xffff));
    let words = Vec::from_iter(bits.iter().map(|_| rng.u64(..)));
    on_each_device(|device| {
        let (inputs, mut out) = (device.upload(&bits)?, device.zeros(bits.len())?);
        convert_each::launch(
            device,
            bits.len(),
            &inputs,
            &device.upload(&words)?,
            &mut out,
        )?;
        for ((&bits, &word), got) in bits.iter().zip(&words).zip(out.to_vec()?) {
            assert_eq!(got, convert(bits, word), "{bits:#x} with {word:#x}");
        }
        Ok(())
    });
}
