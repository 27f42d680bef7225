//! Moves, integer arithmetic and logic.

use std::cmp::Ordering;

use anyhow::{Result, ensure};

use super::{Effect, Reader, lanewise, simple};
use crate::registers::{Modifier, Register, Source};

pub fn decode(reader: &mut Reader) -> Result<Option<Effect>> {
    Ok(Some(match reader.opcode {
        "MOV" | "S2R" | "S2UR" | "R2UR" => simple(reader, |[a]| a)?,
        "CS2R" => {
            let dest = reader.register()?;
            lanewise([dest, dest.word(1)], reader.wide_source()?, |words| words)
        }
        "SEL" => simple(reader, |[a, b, first]| if first == 1 { a } else { b })?,
        "VIADD" => simple(reader, |[a, b]| a.wrapping_add(b))?,
        "IABS" => simple(reader, |[a]| (a as i32).unsigned_abs())?,
        "POPC" => simple(reader, |[a]| a.count_ones())?,
        "BREV" => simple(reader, |[a]| a.reverse_bits())?,
        "FLO" => {
            reader.require("U32")?;
            simple(reader, |[a]| a.checked_ilog2().unwrap_or(u32::MAX))?
        }
        "SGXT" => {
            let sign = Sign::of(reader);
            simple(reader, move |[a, bits]| {
                let unused = 32 - bits.min(32);
                match bits {
                    0 => 0,
                    _ => (sign.extend(a << unused) >> unused) as u32,
                }
            })?
        }
        "VIMNMX" => {
            let sign = Sign::of(reader);
            simple(reader, move |[a, b, least]| sign.extreme(a, b, least))?
        }
        "VIMNMX3" => {
            let sign = Sign::of(reader);
            simple(reader, move |[a, b, c, least]| {
                sign.extreme(sign.extreme(a, b, least), c, least)
            })?
        }
        "VIADDMNMX" => {
            let sign = Sign::of(reader);
            simple(reader, move |[a, b, c, least]| {
                sign.extreme(a.wrapping_add(b), c, least)
            })?
        }
        "PRMT" => simple(reader, |[low, selector, high]| {
            permute(join(low, high), selector)
        })?,
        "IADD3" => add(reader)?,
        "IMAD" => multiply_add(reader)?,
        "LEA" => shift_add(reader)?,
        "SHF" => funnel_shift(reader)?,
        "ISETP" => compare(reader)?,
        "LOP3" => {
            reader.require("LUT")?;
            let dests = [reader.optional_dest()?, reader.register()?];
            lanewise(dests, reader.sources()?, |[a, b, c, table, or]| {
                let value = look_up(table, [a, b, c]);
                [u32::from(value != 0) | or, value]
            })
        }
        "PLOP3" => {
            reader.require("LUT")?;
            let dests = [reader.register()?, reader.register()?];
            lanewise(dests, reader.sources()?, |[a, b, c, first, second]| {
                [first, second].map(|table| look_up(table, [a, b, c]) & 1)
            })
        }
        "P2R" => pack_predicates(reader)?,
        _ => return Ok(None),
    }))
}

#[derive(Clone, Copy)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub fn of(reader: &mut Reader) -> Sign {
        reader.ignore(&["S32"]);
        match reader.has("U32") {
            true => Sign::Unsigned,
            false => Sign::Signed,
        }
    }

    pub fn extend(self, value: u32) -> i64 {
        match self {
            Sign::Signed => (value as i32).into(),
            Sign::Unsigned => value.into(),
        }
    }

    fn extreme(self, a: u32, b: u32, least: u32) -> u32 {
        let is_first = (self.extend(a) < self.extend(b)) == (least == 1);
        if is_first { a } else { b }
    }
}

pub fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The low and high words.
pub fn split(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// A function of three bits, at each position, given by its truth table.
fn look_up(table: u32, [a, b, c]: [u32; 3]) -> u32 {
    let literal = |value: u32, is_true| if is_true { value } else { !value };
    let rows = (0..8).filter(|row| table >> row & 1 == 1);
    rows.fold(0, |result, row| {
        result | literal(a, row & 4 != 0) & literal(b, row & 2 != 0) & literal(c, row & 1 != 0)
    })
}

/// Each four bits of `selector` pick a byte, or with their top bit set, copies of its sign.
fn permute(bytes: u64, selector: u32) -> u32 {
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
        let byte = bytes.to_le_bytes()[(selector >> shift & 7) as usize];
        match selector >> shift & 8 {
            0 => byte,
            _ => (byte as i8 >> 7) as u8,
        }
    }))
}

/// `IADD3 d, [carries out], a, b, c, [carries in]`. Three terms can carry twice.
fn add(reader: &mut Reader) -> Result<Effect> {
    reader.ignore(&["X"]);
    let sum = reader.register()?;
    let dests = [sum, reader.optional_dest()?, reader.optional_dest()?];
    // The adder takes `-a` as `~a + 1`, which carries if `a` is zero.
    let mut negations = 0;
    let [a, b, c] = reader.sources()?.map(|term| match term {
        Source::Register(register, Modifier::Negate) => {
            negations += 1;
            Source::Register(register, Modifier::Complement)
        }
        other => other,
    });
    let first = reader.optional_predicate(false)?;
    let terms = [a, b, c, first, reader.optional_predicate(false)?];
    Ok(lanewise(dests, terms, move |terms| {
        let sum = terms.into_iter().map(u64::from).sum::<u64>() + negations;
        [sum as u32, (sum >> 32 > 0).into(), (sum >> 32 > 1).into()]
    }))
}

/// `IMAD d, [carry out], a, b, c, [carry in]`. With `.WIDE` or `.HI`, `c` has 64 bits.
fn multiply_add(reader: &mut Reader) -> Result<Effect> {
    // The first three only describe the operands, as in `IMAD.MOV d, RZ, RZ, c`.
    reader.ignore(&["MOV", "IADD", "SHL", "X"]);
    let sign = Sign::of(reader);
    let dest = reader.register()?;
    let [low, high] = if reader.has("WIDE") {
        [dest, dest.word(1)]
    } else if reader.has("HI") {
        [Register::Zero, dest]
    } else {
        let [a, b, c] = reader.sources()?;
        let sources = [a, b, c, reader.optional_predicate(false)?];
        return Ok(lanewise([dest], sources, |[a, b, c, carry]| {
            [a.wrapping_mul(b).wrapping_add(c).wrapping_add(carry)]
        }));
    };
    let dests = [low, high, reader.optional_dest()?];
    let ([a, b], [c_low, c_high]) = (reader.sources()?, reader.wide_source()?);
    let sources = [a, b, c_low, c_high, reader.optional_predicate(false)?];
    Ok(lanewise(dests, sources, move |[a, b, low, high, carry]| {
        let product = sign.extend(a).wrapping_mul(sign.extend(b)) as u64;
        let (sum, carries) = product.carrying_add(join(low, high), carry == 1);
        [sum as u32, (sum >> 32) as u32, carries.into()]
    }))
}

/// `LEA d, [carry out], a, b, [a's high word], shift, [carry in]` adds `b` to a word of `a << shift`.
fn shift_add(reader: &mut Reader) -> Result<Effect> {
    reader.ignore(&["X"]);
    let (takes_high, extends) = (reader.has("HI"), reader.has("SX32"));
    let dests = [reader.register()?, reader.optional_dest()?];
    let [a, b] = reader.sources()?;
    let high = match takes_high && !extends {
        true => reader.source()?,
        false => Source::Immediate(0),
    };
    ensure!(
        dests[1] == Register::True || !matches!(a, Source::Register(_, Modifier::Negate)),
        "the carry of a negated term is unknown"
    );
    let shift = reader.immediate()?;
    let sources = [a, b, high, reader.optional_predicate(false)?];
    Ok(lanewise(dests, sources, move |[a, b, high, carry]| {
        let high = if extends {
            (a as i32 >> 31) as u32
        } else {
            high
        };
        let word = join(a, high) << shift >> if takes_high { 32 } else { 0 };
        let (sum, carries) = (word as u32).carrying_add(b, carry == 1);
        [sum, carries.into()]
    }))
}

/// `SHF d, low, shift, high` shifts a pair of words, and keeps one.
fn funnel_shift(reader: &mut Reader) -> Result<Effect> {
    let is_left = reader.choice(&[("L", true), ("R", false)])?;
    let (sign, width) = reader.choice(&[
        ("U32", (Sign::Unsigned, 32)),
        ("S32", (Sign::Signed, 32)),
        ("U64", (Sign::Unsigned, 64)),
        ("S64", (Sign::Signed, 64)),
    ])?;
    let (wraps, takes_high) = (reader.has("W"), reader.has("HI"));
    simple(reader, move |[low, shift, high]| {
        let shift = if wraps {
            shift % width
        } else {
            shift.min(width)
        };
        let pair = i128::from(sign.extend(high)) << 32 | i128::from(low);
        let pair = if is_left {
            pair << shift
        } else {
            pair >> shift
        };
        (pair >> if takes_high { 32 } else { 0 }) as u32
    })
}

type Relation = fn(Ordering) -> bool;

pub const RELATIONS: [(&str, Relation); 6] = [
    ("LT", Ordering::is_lt),
    ("LE", Ordering::is_le),
    ("EQ", Ordering::is_eq),
    ("NE", Ordering::is_ne),
    ("GE", Ordering::is_ge),
    ("GT", Ordering::is_gt),
];

pub type Connective = fn(u32, u32) -> u32;

pub const CONNECTIVES: [(&str, Connective); 3] = [
    ("AND", |a, b| a & b),
    ("OR", |a, b| a | b),
    ("XOR", |a, b| a ^ b),
];

/// `ISETP p, not_p, a, b, q, [low]` combines a comparison, and its opposite, with `q`.
///
/// With `.EX`, `a` and `b` are high words, and if they are equal `low` has the answer.
fn compare(reader: &mut Reader) -> Result<Effect> {
    let (relation, combine) = (reader.choice(&RELATIONS)?, reader.choice(&CONNECTIVES)?);
    let (sign, is_extended) = (Sign::of(reader), reader.has("EX"));
    let dests = [reader.register()?, reader.register()?];
    let [a, b, q] = reader.sources()?;
    let sources = [a, b, q, reader.optional_predicate(false)?];
    Ok(lanewise(dests, sources, move |[a, b, q, low]| {
        let holds = match is_extended && a == b {
            true => low,
            false => relation(sign.extend(a).cmp(&sign.extend(b))).into(),
        };
        [combine(holds, q), combine(holds ^ 1, q)]
    }))
}

/// `P2R d, PR, a, mask` puts each predicate that `mask` picks in its own bit of `a`.
fn pack_predicates(reader: &mut Reader) -> Result<Effect> {
    let dest = reader.register()?;
    ensure!(reader.operand()? == "PR", "only `PR` is known");
    let (a, mask) = (reader.source()?, reader.immediate()?);
    let [p0, p1, p2, p3, p4, p5, p6] =
        std::array::from_fn(|n| Source::Register(Register::Predicate(n as u8), Modifier::None));
    let sources = [a, p0, p1, p2, p3, p4, p5, p6];
    Ok(lanewise([dest], sources, move |[a, predicates @ ..]| {
        let bits = predicates.iter().rfold(0, |bits, bit| bits << 1 | bit);
        [a & !mask | bits & mask]
    }))
}
