//! Single-precision arithmetic, and the parts that double precision shares.

use anyhow::{Context, Result, ensure};
use half::f16;
use rustc_apfloat::ieee::Single;
use rustc_apfloat::{Float, Round};

use super::integer::{CONNECTIVES, RELATIONS, join, split};
use super::{Effect, Reader, lanewise, simple};

pub fn decode(reader: &mut Reader) -> Result<Option<Effect>> {
    Ok(Some(match reader.opcode {
        "FADD" => arithmetic(reader, |[a, b]| [a, 1.0, b])?,
        // Adding a zero of the product's own sign changes nothing.
        "FMUL" => arithmetic(reader, |[a, b]| [a, b, 0f32.copysign(a * b)])?,
        "FFMA" => arithmetic(reader, |terms| terms)?,
        "FSEL" => simple(reader, |[a, b, first]| if first == 1 { a } else { b })?,
        "FMNMX" => {
            let read = Subnormals::of(reader);
            simple(reader, move |[a, b, least]| {
                let (a, b) = (read.value(a), read.value(b));
                let is_first = is_extreme(a.into(), b.into(), least == 1);
                if is_first { a } else { b }.to_bits()
            })?
        }
        "FSETP" => compare(reader)?,
        "FCHK" => simple(reader, |[a, b]| needs_slow_division(a, b).into())?,
        "MUFU" => special_function(reader)?,
        "HFMA2" => half_constant(reader)?,
        _ => return Ok(None),
    }))
}

#[derive(Clone, Copy)]
pub enum Subnormals {
    Keep,
    Flush,
}

impl Subnormals {
    pub fn of(reader: &mut Reader) -> Subnormals {
        match reader.has("FTZ") {
            true => Subnormals::Flush,
            false => Subnormals::Keep,
        }
    }

    fn apply(self, value: f32) -> f32 {
        match self {
            Subnormals::Flush if value.is_subnormal() => 0f32.copysign(value),
            _ => value,
        }
    }

    pub fn value(self, bits: u32) -> f32 {
        self.apply(f32::from_bits(bits))
    }
}

/// The sum that an atomic `.F32.FTZ.RN` stores.
pub fn add_flushing(a: u32, b: u32) -> u32 {
    let flush = Subnormals::Flush;
    flush.apply(flush.value(a) + flush.value(b)).to_bits()
}

pub fn rounding(reader: &mut Reader) -> Round {
    use Round::*;
    let directed = reader.choice(&[
        ("RM", TowardNegative),
        ("RP", TowardPositive),
        ("RZ", TowardZero),
    ]);
    directed.unwrap_or(NearestTiesToEven)
}

/// `a * b + c`, on the bits of floats of type `F`.
pub fn multiply_add<F: Float>(terms: [u64; 3], round: Round) -> u64 {
    let [a, b, c] = terms.map(|bits| F::from_bits(bits.into()));
    a.mul_add_r(b, c, round).value.to_bits() as u64
}

/// Whether `a` is the least of the two, or else the greatest. Any number is preferred to a NaN.
pub fn is_extreme(a: f64, b: f64, least: bool) -> bool {
    b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() == least
}

/// An instruction whose sources `terms` turns into those of a fused multiply-add.
fn arithmetic<const S: usize>(
    reader: &mut Reader,
    terms: impl Fn([f32; S]) -> [f32; 3] + 'static,
) -> Result<Effect> {
    let (subnormals, round) = (Subnormals::of(reader), rounding(reader));
    let saturates = reader.has("SAT");
    simple(reader, move |sources| {
        let terms @ [a, b, c] = terms(sources.map(|bits| subnormals.value(bits)));
        let result = match round {
            // Most instructions round this way, which the host does far faster.
            Round::NearestTiesToEven => a.mul_add(b, c).to_bits(),
            _ => multiply_add::<Single>(terms.map(|term| term.to_bits().into()), round) as u32,
        };
        match subnormals.value(result) {
            value if saturates && value > 0.0 => value.min(1.0).to_bits(),
            _ if saturates => 0,
            value => value.to_bits(),
        }
    })
}

/// A relation that ends in `U` also holds if either side is a NaN.
pub fn relation(reader: &mut Reader) -> Result<impl Fn(f64, f64) -> bool + use<>> {
    let mut if_unordered = true;
    let relation = if reader.has("NAN") {
        |_| false
    } else if let Some((_, relation)) =
        (RELATIONS.iter()).find(|(name, _)| reader.has(&format!("{name}U")))
    {
        *relation
    } else {
        if_unordered = false;
        match reader.has("NUM") {
            true => |_| true,
            false => reader.choice(&RELATIONS)?,
        }
    };
    Ok(move |a: f64, b: f64| a.partial_cmp(&b).map_or(if_unordered, relation))
}

/// As `ISETP`.
fn compare(reader: &mut Reader) -> Result<Effect> {
    let relation = relation(reader)?;
    let (combine, read) = (reader.choice(&CONNECTIVES)?, Subnormals::of(reader));
    let dests = [reader.register()?, reader.register()?];
    Ok(lanewise(dests, reader.sources()?, move |[a, b, q]| {
        let holds = relation(read.value(a).into(), read.value(b).into()).into();
        [combine(holds, q), combine(holds ^ 1, q)]
    }))
}

/// Whether `a / b` must leave the short sequence, for an operand, remainder or quotient near the
/// ends of the normal range.
///
/// The hardware's bounds are not published, and the results cannot confirm these, as the slow path
/// is right for all operands.
fn needs_slow_division(a: u32, b: u32) -> bool {
    let [a, b] = [a, b].map(|bits| (bits >> 23 & 0xff) as i32 - 127);
    !((-102..=127).contains(&a) && (-125..=124).contains(&b) && (-124..=126).contains(&(a - b)))
}

/// Gives the rounded exact value, where the hardware's is off in the last bits.
fn special_function(reader: &mut Reader) -> Result<Effect> {
    let on_high_word = reader
        .choice::<fn(f64) -> f64>(&[("RCP64H", f64::recip), ("RSQ64H", |x| x.sqrt().recip())]);
    if let Ok(function) = on_high_word {
        let flush = |x: f64| {
            if x.is_subnormal() {
                0f64.copysign(x)
            } else {
                x
            }
        };
        return simple(reader, move |[high]| {
            split(flush(function(flush(f64::from_bits(join(0, high))))).to_bits())[1]
        });
    }
    let function = reader.choice::<fn(f64) -> f64>(&[
        ("RCP", f64::recip),
        ("RSQ", |x| x.sqrt().recip()),
        ("SQRT", f64::sqrt),
        ("EX2", f64::exp2),
        ("LG2", f64::log2),
    ])?;
    let flush = Subnormals::Flush;
    simple(reader, move |[a]| {
        flush
            .apply(function(flush.value(a).into()) as f32)
            .to_bits()
    })
}

/// `HFMA2.MMA d, -RZ, RZ, high, low`, by which ptxas loads a constant on an idle pipeline.
fn half_constant(reader: &mut Reader) -> Result<Effect> {
    reader.ignore(&["MMA"]);
    let dest = reader.register()?;
    let factors = [reader.operand()?, reader.operand()?];
    ensure!(factors == ["-RZ", "RZ"], "known only as a move");
    let mut bits = 0;
    for _ in 0..2 {
        let half: f16 = reader.operand()?.parse().context("not a half")?;
        bits = bits << 16 | u32::from(half.to_bits());
    }
    Ok(lanewise([dest], [], move |[]| [bits]))
}
