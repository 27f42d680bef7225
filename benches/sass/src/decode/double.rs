//! Double-precision arithmetic. A double lies in a pair of registers, with its low word first.

use anyhow::Result;
use rustc_apfloat::ieee::Double;

use super::float::{self, multiply_add, rounding};
use super::integer::{CONNECTIVES, join, split};
use super::{Effect, Reader, lanewise};
use crate::registers::Source;

pub fn decode(reader: &mut Reader) -> Result<Option<Effect>> {
    Ok(Some(match reader.opcode {
        "DADD" => arithmetic(reader, 2, |[a, b, _]| [a, 1.0, b])?,
        // Adding a zero of the product's own sign changes nothing.
        "DMUL" => arithmetic(reader, 2, |[a, b, _]| [a, b, 0f64.copysign(a * b)])?,
        "DFMA" => arithmetic(reader, 3, |terms| terms)?,
        "DSETP" => compare(reader)?,
        _ => return Ok(None),
    }))
}

fn double(low: u32, high: u32) -> f64 {
    f64::from_bits(join(low, high))
}

/// An instruction whose `count` sources `terms` turns into those of a fused multiply-add.
fn arithmetic(
    reader: &mut Reader,
    count: usize,
    terms: fn([f64; 3]) -> [f64; 3],
) -> Result<Effect> {
    let (round, dest) = (rounding(reader), reader.register()?);
    let mut sources = [Source::Immediate(0); 6];
    for pair in sources.as_chunks_mut().0.iter_mut().take(count) {
        *pair = reader.double_source()?;
    }
    Ok(lanewise([dest, dest.word(1)], sources, move |words| {
        let terms = terms([0, 2, 4].map(|low| double(words[low], words[low + 1])));
        split(multiply_add::<Double>(terms.map(f64::to_bits), round))
    }))
}

/// As `FSETP`. With `.MIN` or `.MAX`, the results say whether `a` is that extreme, and whether both are NaNs.
fn compare(reader: &mut Reader) -> Result<Effect> {
    let test: Box<dyn Fn(f64, f64) -> [bool; 2]> =
        match reader.choice(&[("MIN", true), ("MAX", false)]) {
            Ok(least) => {
                Box::new(move |a, b| [float::is_extreme(a, b, least), a.is_nan() && b.is_nan()])
            }
            Err(_) => {
                let relation = float::relation(reader)?;
                Box::new(move |a, b| [relation(a, b), !relation(a, b)])
            }
        };
    let combine = reader.choice(&CONNECTIVES)?;
    let dests = [reader.register()?, reader.register()?];
    let ([a_low, a_high], [b_low, b_high]) = (reader.double_source()?, reader.double_source()?);
    let sources = [a_low, a_high, b_low, b_high, reader.source()?];
    Ok(lanewise(
        dests,
        sources,
        move |[a_low, a_high, b_low, b_high, q]| {
            test(double(a_low, a_high), double(b_low, b_high)).map(|holds| combine(holds.into(), q))
        },
    ))
}
