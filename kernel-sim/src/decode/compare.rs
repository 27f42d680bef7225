//! Comparisons and selections.

use super::float::FloatMode;
use super::instruction::{Decoded, Decoder};
use crate::number::{Format, Kind, Rounding, Type, low_bits};
use crate::program::{Reduction, Register, Source};

// A comparison is the set of outcomes that make it true.
const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;

const ORDERED_TESTS: [(&str, u64); 6] = [
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
];
const UNSIGNED_TESTS: [(&str, u64); 4] = [
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
];
const FLOAT_TESTS: [(&str, u64); 8] = [
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

#[inline]
fn holds<T: PartialOrd>(test: u64, a: T, b: T) -> u64 {
    let outcome = match a.partial_cmp(&b) {
        Some(order) => 1 << (order as i32 + 1),
        None => UNORDERED,
    };
    (test & outcome != 0).into()
}

/// What `set` and `setp` share.
struct Comparison {
    ty: Type,
    test: u64,
    flushes: bool,
    sources: Vec<Source>,
    /// How the outcome joins the third source.
    combine: Option<Reduction>,
}

impl Decoder<'_, '_, '_, '_> {
    fn comparison(&mut self) -> Decoded<Comparison> {
        let ty = self.ty_where(|ty| ty.bits >= 16)?;
        let special = match ty.kind {
            Kind::Float(_) => self.choice(&FLOAT_TESTS),
            Kind::Unsigned => self.choice(&UNSIGNED_TESTS),
            _ => None,
        };
        let test = special.map_or_else(|| self.required(&ORDERED_TESTS), Ok)?;
        let combine = self.choice(&Reduction::NAMES[3..]);
        let sources =
            self.sources(&[ty, ty, Type::PREDICATE][..2 + usize::from(combine.is_some())])?;
        Ok(Comparison {
            ty,
            test,
            flushes: self.flag("ftz"),
            sources,
            combine,
        })
    }

    /// Compares the elements that start at bit `shift`.
    fn compare(&mut self, dest: Register, comparison: &Comparison, test: u64, shift: u32) {
        let (ty, sources) = (comparison.ty.element(), &comparison.sources);
        let outcome = if comparison.combine.is_some() {
            self.temporary(1)
        } else {
            dest
        };
        if let Some(format) = ty.format() {
            let mode = FloatMode {
                flushes: comparison.flushes,
                ..FloatMode::plain(format)
            };
            let read = move |bits: u64| mode.read(bits >> shift & ty.mask());
            self.compute(outcome, sources, move |[a, b, ..]| {
                holds(test, read(a), read(b))
            });
        } else {
            // Flipping the sign bit puts signed numbers in unsigned order.
            let flip = u64::from(ty.is_signed()) << (ty.bits - 1);
            self.compute(outcome, sources, move |[a, b, ..]| {
                holds(test, a ^ flip, b ^ flip)
            });
        }
        if let Some(combine) = comparison.combine {
            let sources = [outcome.into(), sources[2]];
            self.compute(dest, &sources, move |[p, c, ..]| {
                combine.of(Type::PREDICATE, p, c)
            });
        }
    }

    pub fn set_predicate(&mut self) -> Decoded {
        let comparison = self.comparison()?;
        let Comparison { ty, test, .. } = comparison;
        let (first, second) = self.dest_pair(&self.operands[0], Type::PREDICATE)?;
        let Some(second) = second else {
            self.compare(first, &comparison, test, 0);
            return Ok(());
        };
        // The second result is for the high half of a packed type, and otherwise the complement.
        let (other_test, shift) = if ty.packed {
            (test, ty.bits / 2)
        } else {
            (!test, 0)
        };
        let other = self.temporary(1);
        self.compare(other, &comparison, other_test, shift);
        self.compare(first, &comparison, test, 0);
        self.assign(second, other.into());
        Ok(())
    }

    pub fn set(&mut self) -> Decoded {
        let result = self.ty_where(|ty| ty.bits >= 16)?;
        let comparison = self.comparison()?;
        let dest = self.dest(&self.operands[0], result)?;
        let halves = 1 + u32::from(comparison.ty.packed);
        let width = result.bits / halves;
        let truth = result.format().map_or(low_bits(width), |format| {
            format.round(1.0, Rounding::NearestEven)
        });
        let outcomes = (0..halves).map(|half| {
            let outcome = self.temporary(1);
            self.compare(
                outcome,
                &comparison,
                comparison.test,
                half * comparison.ty.bits / 2,
            );
            outcome.into()
        });
        let outcomes: Vec<Source> = outcomes.collect();
        self.compute(dest, &outcomes, move |[low, high, ..]| {
            (low * truth) | (high * truth).unbounded_shl(width)
        });
        Ok(())
    }

    pub fn select(&mut self) -> Decoded {
        let ty = self.ty_where(|ty| ty.bits >= 16)?;
        if self.opcode == "selp" {
            return self.map(
                ty,
                &[ty, ty, Type::PREDICATE],
                |[a, b, p, _]| if p != 0 { a } else { b },
            );
        }
        let selector = self.ty_where(|ty| ty.bits == 32 && !ty.packed)?;
        let mode = FloatMode {
            flushes: self.flag("ftz"),
            ..FloatMode::plain(Format::Single)
        };
        self.map(ty, &[ty, ty, selector], move |[a, b, c, _]| {
            let is_float = selector.format().is_some();
            let takes_first = if is_float {
                mode.read(c) >= 0.0
            } else {
                selector.integer(c) >= 0
            };
            if takes_first { a } else { b }
        })
    }

    pub fn test_float(&mut self) -> Decoded {
        let ty = self.ty()?;
        let format = ty.format().ok_or("expected a float type")?;
        let test = self.required::<fn(f64, bool) -> bool>(&[
            ("finite", |value, _| value.is_finite()),
            ("infinite", |value, _| value.is_infinite()),
            ("number", |value, _| !value.is_nan()),
            ("notanumber", |value, _| value.is_nan()),
            // The manual counts zero as normal.
            ("normal", |value, subnormal| value.is_finite() && !subnormal),
            ("subnormal", |_, subnormal| subnormal),
        ])?;
        self.map(Type::PREDICATE, &[ty], move |[a, ..]| {
            test(format.value(a), format.is_subnormal(a)).into()
        })
    }
}
