//! Floats keep the bits that Rust guarantees, even where a GPU's usual instructions would change them.

use kernel_rt::prelude::*;
use kernel_suite::{count_opcodes, on_each_device};

macro_rules! sign_tests {
    ($module:ident: $float:ident $bits:ident) => {
        mod $module {
            use super::*;

            const SIGN: $bits = 1 << ($bits::BITS - 1);

            #[inline(never)]
            fn negated(x: $float) -> $float {
                -x
            }

            fn signs(x: $float, pick: bool) -> [$bits; 12] {
                let mut flipped = x;
                for _ in 0..x.to_bits() % 4 {
                    flipped = -flipped;
                }
                [
                    (-x).to_bits(),
                    x.abs().to_bits(),
                    (-x.abs()).to_bits(),
                    x.to_bits() & !SIGN,
                    x.to_bits() ^ SIGN,
                    x.to_bits() | SIGN,
                    if pick { -x } else { x.abs() }.to_bits(),
                    (2.0 as $float).copysign(-x).to_bits(),
                    x.copysign(if pick { -1.0 } else { 1.0 }).to_bits(),
                    negated(x).to_bits(),
                    flipped.to_bits(),
                    (-x).is_sign_negative() as $bits + 2 * (-x * 3.0 > x.abs()) as $bits,
                ]
            }

            #[kernel]
            fn $module(x: &[$float], out: &mut [$bits; 12]) {
                *out = signs(x[index()], index() % 2 == 0);
            }

            #[test]
            fn only_the_sign_bit_changes() {
                let (quiet, signalling) = ($float::NAN.to_bits(), $float::INFINITY.to_bits() | 1);
                let magnitudes = [
                    quiet,
                    quiet | 0x1235,
                    signalling,
                    signalling | 2,
                    0,
                    1,
                    SIGN >> 1,
                ];
                let x = magnitudes.map(|bits| [bits, bits, bits | SIGN, bits | SIGN]);
                let x = Vec::from_iter(x.into_iter().flatten().map($float::from_bits));
                let want = x.iter().enumerate().map(|(i, &x)| signs(x, i % 2 == 0));
                let want = Vec::from_iter(want);
                on_each_device(|device| {
                    let mut out = device.zeros(x.len())?;
                    $module::launch(device, x.len(), &device.upload(&x)?, &mut out)?;
                    assert_eq!(out.to_vec()?, want);
                    Ok(())
                });
            }
        }
    };
}

sign_tests!(single: f32 u32);
sign_tests!(double: f64 u64);

#[kernel]
fn damp(x: &mut f32) {
    *x = (-x.abs()).sqrt() + x.abs().max(1.0);
}

#[test]
fn sign_operations_that_feed_only_arithmetic_stay_float_instructions() {
    let counts =
        ["abs.f32", "neg.f32", "xor.b32"].map(|opcode| count_opcodes(damp::image(), opcode));
    assert_eq!(counts, [1, 1, 0]);
}

#[inline(never)]
fn add_anywhere(sum: &Slot<f32>, addend: f32) -> f32 {
    sum.fetch_add(addend)
}

/// Each thread adds to sums of its own, in both memories, directly and through a call.
#[kernel(block = 1)]
fn add_four_ways(pairs: &[[f32; 2]], sums: &[Slot<f32>], out: &mut [f32; 8]) {
    let [first, addend] = pairs[index()];
    let (global, shared) = (&sums[2 * index()..], shared::<f32, 2>());
    let all = [&global[0], &shared[0], &global[1], &shared[1]];
    all.iter().for_each(|sum| sum.store(first));
    out[0] = global[0].fetch_add(addend);
    out[1] = shared[0].fetch_add(addend);
    out[2] = add_anywhere(all[2], addend);
    out[3] = add_anywhere(all[3], addend);
    out[4..].copy_from_slice(&all.map(|sum| sum.load()));
}

#[test]
fn an_atomic_sum_keeps_subnormals() {
    // Zero, subnormals, and both sides of each power of two up to where flushing stops mattering.
    let powers = [1u32, 2, 23, 24, 25, 26, 27, 127].map(|exponent| exponent << 23);
    let near = powers
        .into_iter()
        .flat_map(|bits| [bits - 1, bits, bits + 1]);
    let magnitudes = near.chain([0, 1, 0x40_0001]).map(f32::from_bits);
    let numbers = Vec::from_iter(magnitudes.flat_map(|x| [x, -x]));
    let pairs = Vec::from_iter(
        numbers
            .iter()
            .flat_map(|&a| numbers.iter().map(move |&b| [a, b])),
    );
    on_each_device(|device| {
        let (mut sums, mut out) = (device.zeros(2 * pairs.len())?, device.zeros(pairs.len())?);
        add_four_ways::launch(
            device,
            pairs.len(),
            &device.upload(&pairs)?,
            &mut sums,
            &mut out,
        )?;
        for ([a, b], got) in pairs.iter().zip(out.to_vec()?) {
            let want = [[*a; 4], [a + b; 4]];
            let bits = |all: &[f32]| Vec::from_iter(all.iter().map(|x| x.to_bits()));
            assert_eq!(bits(&got), bits(want.as_flattened()), "{a:e} + {b:e}");
        }
        Ok(())
    });
}

#[kernel]
fn add_least(sum: &[Slot<f32>]) {
    sum[0].fetch_add(f32::from_bits(index() as u32 % 3));
}

#[test]
fn threads_that_race_with_tiny_addends_lose_none() {
    on_each_device(|device| {
        let mut sum = device.zeros::<f32>(1)?;
        add_least::launch(device, 3000, &mut sum)?;
        assert_eq!(sum.to_vec()?[0].to_bits(), 3000);
        Ok(())
    });
}
