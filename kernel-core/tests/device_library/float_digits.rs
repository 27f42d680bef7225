//! The digits that the library finds for floats, and the floats for digits, against std's.

#[path = "../../library/core/float/decimal.rs"]
mod decimal;

use decimal::{Expansion, Format, Numeral};

const SAMPLES: u64 = 3_000;

fn random(seed: u64) -> u64 {
    fastrand::Rng::with_seed(seed).u64(..)
}

/// The first `count` digits of `number`, after a zero.
fn digits(number: &Expansion, count: i32) -> Vec<u8> {
    let top = number.top();
    (0..=count)
        .map(|place| b'0' + number.digit(top - place))
        .collect()
}

macro_rules! properties {
    ($module:ident, $T:ty) => {
        mod $module {
            use super::*;

            fn format() -> Format {
                Format::new(<$T>::MANTISSA_DIGITS, <$T>::MIN_EXP)
            }

            /// The bits of positive floats: powers of two and their neighbours, short decimals, and any.
            fn samples() -> impl Iterator<Item = u64> {
                let (unit, end) = (format().leading_bit(), <$T>::INFINITY.to_bits() as u64);
                let edges = (0..=end / unit)
                    .flat_map(move |e| [(e * unit).wrapping_sub(1), e * unit, e * unit + 1]);
                let short = (0..SAMPLES).map(|seed| {
                    let text = format!("{}e{}", random(seed) % 1000, seed as i64 % 60 - 30);
                    text.parse::<$T>().unwrap().to_bits() as u64
                });
                let any = (0..SAMPLES).map(move |seed| random(seed) % end);
                edges
                    .chain(short)
                    .chain(any)
                    .filter(move |bits| (1..end).contains(bits))
            }

            fn assert_parses(text: &str) {
                let got = Numeral::scan(text.as_bytes()).map(|numeral| {
                    numeral.nearest(format(), (numeral.estimate() as $T).to_bits() as u64)
                });
                assert_eq!(
                    got,
                    text.parse::<$T>().ok().map(|x| x.to_bits() as u64),
                    "{text}"
                );
            }

            #[test]
            fn shortest_digits_are_stds() {
                for bits in samples() {
                    let (significand, power) = decimal::shortest(format(), bits);
                    let got = format!("{significand}e{}", power + significand.ilog10() as i32);
                    assert_eq!(
                        got,
                        format!("{:e}", <$T>::from_bits(bits as _)).replace('.', "")
                    );
                }
            }

            #[test]
            fn rounded_digits_are_stds() {
                for bits in samples() {
                    let ((m, e), precision) = (format().unpack(bits), random(bits) as usize % 24);
                    let mut all = digits(&Expansion::new(m, e), 770);
                    decimal::round(&mut all, precision + 2);
                    let want =
                        format!("{:.precision$e}", <$T>::from_bits(bits as _)).replace('.', "");
                    assert_eq!(
                        all[usize::from(all[0] == b'0')..][..=precision],
                        want.as_bytes()[..=precision],
                        "{want}"
                    );
                }
            }

            #[test]
            fn midpoints_and_their_neighbours_parse_as_in_std() {
                for bits in samples().step_by(7).chain([0, <$T>::MAX.to_bits() as u64]) {
                    let (m, e) = format().unpack(bits);
                    let midpoint = Expansion::new(2 * m + 1, e - 1);
                    let all = String::from_utf8(digits(&midpoint, 770)).unwrap();
                    let cut = &all[..1 + random(bits) as usize % 40];
                    for text in [cut, &format!("{cut}9"), &all, &format!("{all}1")] {
                        assert_parses(&format!(".{text}e{}", midpoint.top() + 1));
                    }
                }
            }

            #[test]
            fn the_grammar_is_stds() {
                for seed in 0..SAMPLES * 4 {
                    let symbols = random(seed)
                        .to_le_bytes()
                        .map(|byte| b"000129959..eE-+_"[byte as usize % 16]);
                    let text = std::str::from_utf8(&symbols[..1 + seed as usize % 8]).unwrap();
                    assert_parses(text.trim_start_matches(['+', '-']));
                }
                for text in [
                    "1e99999999999999999999",
                    "0e99999999999999999999",
                    "1e-99999999999999999999",
                ] {
                    assert_parses(text);
                }
            }
        }
    };
}

properties!(single, f32);
properties!(double, f64);
