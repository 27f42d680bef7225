//! Finds the indices that fit 32 bits, and those that are affine in their loop's iteration number.

use super::{Analysis, Index, narrow_range};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::*;
use crate::opt::specialise::solver::Poly;

impl Analysis<'_> {
    /// Records what is known about the index of the `Offset` that defines `result`.
    pub(super) fn index(&mut self, result: Value, index: Operand) -> Option<()> {
        matches!(index, Operand::Value(_)).then_some(())?;
        let (sign, whole) = [Signed, Unsigned]
            .into_iter()
            .find_map(|sign| Some((sign, self.poly_within(index, narrow_range(sign))?)))?;
        // The constant offset can be split off only if what is left fits too.
        let constant = self.constant_offsets.of(index);
        let rest = whole.clone().plus_constant((-constant).into());
        let is_split = constant != 0 && self.is_within(&rest, narrow_range(Signed));
        let (sign, poly) = if is_split {
            (Signed, rest)
        } else {
            (sign, whole)
        };
        let index = Index {
            sign,
            constant: if is_split { constant } else { 0 },
            is_affine: self.is_affine(&poly, sign) == Some(true),
        };
        self.proved.indices.insert(result, index);
        Some(())
    }

    /// See [`Index::is_affine`].
    fn is_affine(&mut self, poly: &Poly, sign: Sign) -> Option<bool> {
        let open = self.loops.last()?;
        let (counter, _) = poly.newest_variable()?;
        let (_, increment) = open.counters.iter().find(|(atom, _)| *atom == counter)?;
        let (coefficient, start) = poly.split(counter);
        let stride = coefficient.times(increment)?;
        let is_invariant = |poly: &Poly| poly.atoms().all(|atom| atom < open.first_variable);
        Some(
            is_invariant(&start)
                && is_invariant(&stride)
                && self.is_within(&start, narrow_range(sign))
                && self.is_within(&stride, narrow_range(Signed)),
        )
    }
}
