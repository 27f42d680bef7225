//! Conversions between integers and floats of each width, and rounding to whole numbers.

use anyhow::{Result, ensure};
use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::float::{Subnormals, rounding};
use super::integer::{join, split};
use super::{Effect, Reader, lanewise};
use crate::registers::{Register, Source};

pub fn decode(reader: &mut Reader) -> Result<Option<Effect>> {
    Ok(Some(match reader.opcode {
        "I2F" | "I2FP" => {
            let (to, from, round) = (Precision::of(reader), Integer::of(reader), rounding(reader));
            let dests = dests(reader, to == Precision::Double)?;
            let source = match from.bits {
                64 => reader.wide_source()?,
                _ => [reader.source()?, Source::Immediate(0)],
            };
            lanewise(dests, source, move |[low, high]| {
                let value = from.extend(join(low, high));
                split(match to {
                    Precision::Single => Single::from_i128_r(value, round).value.to_bits(),
                    Precision::Double => Double::from_i128_r(value, round).value.to_bits(),
                } as u64)
            })
        }
        "F2I" => {
            let (from, to, round) = (Precision::of(reader), Integer::of(reader), to_whole(reader));
            ensure!(to.bits >= 32, "narrow results are not known");
            let for_nan = if reader.has("NTZ") {
                0
            } else {
                1 << (to.bits - 1)
            };
            from.convert(reader, to.bits == 64, move |value| match value.is_nan() {
                true => for_nan,
                false => to.saturate(round(value) as i128),
            })?
        }
        "FRND" => {
            let (precision, round) = (Precision::of(reader), to_whole(reader));
            precision.convert(reader, precision == Precision::Double, move |value| {
                precision.narrow(round(value), Round::NearestTiesToEven)
            })?
        }
        "F2F" => {
            let (to, from, round) = (
                Precision::of(reader),
                Precision::of(reader),
                rounding(reader),
            );
            from.convert(reader, to == Precision::Double, move |value| {
                to.narrow(value, round)
            })?
        }
        _ => return Ok(None),
    }))
}

/// The low and high words of the result.
fn dests(reader: &mut Reader, is_wide: bool) -> Result<[Register; 2]> {
    let low = reader.register()?;
    Ok([low, if is_wide { low.word(1) } else { Register::Zero }])
}

fn to_whole(reader: &mut Reader) -> fn(f64) -> f64 {
    let directed = reader.choice::<fn(f64) -> f64>(&[
        ("TRUNC", f64::trunc),
        ("FLOOR", f64::floor),
        ("CEIL", f64::ceil),
    ]);
    directed.unwrap_or(f64::round_ties_even)
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Single,
    Double,
}

impl Precision {
    fn of(reader: &mut Reader) -> Precision {
        let named = reader.choice(&[("F32", Precision::Single), ("F64", Precision::Double)]);
        named.unwrap_or(Precision::Single)
    }

    /// An instruction whose one source is such a float, and whose result `compute` gives as bits.
    fn convert(
        self,
        reader: &mut Reader,
        is_wide: bool,
        compute: impl Fn(f64) -> u64 + 'static,
    ) -> Result<Effect> {
        let dests = dests(reader, is_wide)?;
        Ok(match self {
            Precision::Single => {
                let read = Subnormals::of(reader);
                lanewise(dests, reader.sources()?, move |[a]| {
                    split(compute(read.value(a).into()))
                })
            }
            Precision::Double => lanewise(dests, reader.double_source()?, move |[low, high]| {
                split(compute(f64::from_bits(join(low, high))))
            }),
        })
    }

    fn narrow(self, value: f64, round: Round) -> u64 {
        match self {
            Precision::Single => {
                let narrow: Single = Double::from_bits(value.to_bits().into())
                    .convert_r(round, &mut false)
                    .value;
                narrow.to_bits() as u64
            }
            Precision::Double => value.to_bits(),
        }
    }
}

/// An integer type.
#[derive(Clone, Copy)]
struct Integer {
    is_signed: bool,
    bits: u32,
}

impl Integer {
    fn of(reader: &mut Reader) -> Integer {
        let mut types = [8, 16, 32, 64]
            .into_iter()
            .flat_map(|bits| [('S', bits), ('U', bits)]);
        let named = types.find(|(sign, bits)| reader.has(&format!("{sign}{bits}")));
        let (sign, bits) = named.unwrap_or(('S', 32));
        Integer {
            is_signed: sign == 'S',
            bits,
        }
    }

    fn extend(self, bits: u64) -> i128 {
        let unused = 64 - self.bits;
        match self.is_signed {
            true => ((bits << unused) as i64 >> unused).into(),
            false => (bits << unused >> unused).into(),
        }
    }

    fn saturate(self, value: i128) -> u64 {
        let least = if self.is_signed {
            -1 << (self.bits - 1)
        } else {
            0
        };
        value.clamp(least, least + (1 << self.bits) - 1) as u64
    }
}
