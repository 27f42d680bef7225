//! `core::lang` against rustc's own operators.

use fastrand::Rng;

use crate::lang;

const SAMPLES: usize = 100_000;

/// Values with long runs of equal bits are the ones that expose mistakes in carries and rounding.
fn wide(rng: &mut Rng) -> u128 {
    let bits = match rng.u8(..3) {
        0 => rng.u128(..),
        1 => (0..3).fold(0, |bits, _| bits ^ u128::MAX >> rng.u32(..128)),
        _ => (u128::MAX << rng.u32(..128)).wrapping_add(rng.u128(..3)),
    };
    bits >> rng.u32(..128)
}

fn double(rng: &mut Rng) -> f64 {
    let magnitude = match rng.u8(..5) {
        0 => f64::from_bits(wide(rng) as u64),
        1 => rng.u32(..100).into(),
        2 => rng.f64() * 2f64.powi(rng.i32(-10..132)),
        3 => f32::from_bits(wide(rng) as u32).into(),
        _ => crate::accuracy::SPECIAL[rng.usize(..crate::accuracy::SPECIAL.len())],
    };
    if rng.bool() { -magnitude } else { magnitude }
}

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

#[test]
fn wide_division() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..SAMPLES {
        let (a, b) = (wide(&mut rng), wide(&mut rng).max(1));
        for a in [a, a / b * b, (a / b * b).wrapping_sub(1)] {
            assert_eq!(
                (lang::div_u128(a, b), lang::rem_u128(a, b)),
                (a / b, a % b),
                "{a} / {b}"
            );
        }
        let [a, b] = [a, b].map(|n| if rng.bool() { n.wrapping_neg() } else { n } as i128);
        if let Some(quotient) = a.checked_div(b) {
            assert_eq!(
                (lang::div_i128(a, b), lang::rem_i128(a, b)),
                (quotient, a % b),
                "{a} / {b}"
            );
        }
    }
}

#[test]
fn wide_conversions() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..SAMPLES {
        let n = wide(&mut rng);
        assert_eq!(
            (lang::u128_to_f32(n), lang::u128_to_f64(n)),
            (n as f32, n as f64),
            "{n}"
        );
        for n in [n as i128, !n as i128] {
            assert_eq!(
                (lang::i128_to_f32(n), lang::i128_to_f64(n)),
                (n as f32, n as f64),
                "{n}"
            );
        }
        let x = double(&mut rng);
        assert_eq!(
            (lang::f64_to_u128(x), lang::f64_to_i128(x)),
            (x as u128, x as i128),
            "{x}"
        );
        let x = x as f32;
        assert_eq!(
            (lang::f32_to_u128(x), lang::f32_to_i128(x)),
            (x as u128, x as i128),
            "{x}"
        );
    }
}

#[test]
fn float_remainders() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..SAMPLES {
        let (a, b) = (double(&mut rng), double(&mut rng));
        for a in [a, (b * a.round()).next_down()] {
            assert!(same(lang::rem_f64(a, b), a % b), "{a:e} % {b:e}");
            let (a, b) = (a as f32, b as f32);
            assert!(
                same(lang::rem_f32(a, b).into(), (a % b).into()),
                "{a:e} % {b:e}"
            );
        }
    }
}

#[test]
fn text_equality() {
    let texts = ["", "a", "ab", "ac", "é"];
    for (a, b) in texts.iter().flat_map(|a| texts.map(|b| (*a, b))) {
        assert_eq!(lang::str_eq(a, b), a == b);
    }
}
