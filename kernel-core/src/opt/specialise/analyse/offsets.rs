//! Finds the indices that fit 32 bits, and those that move steadily through a loop.

use super::{Analyst, Index, narrow_range};
use crate::ir::*;
use crate::opt::specialise::solver::Poly;

impl Analyst<'_> {
    pub(super) fn offset(&mut self, result: Value, index: Operand) -> Option<()> {
        matches!(index, Operand::Value(_)).then_some(())?;
        let mut signs = [Sign::Signed, Sign::Unsigned].into_iter();
        let (sign, whole) =
            signs.find_map(|sign| Some((sign, self.form_within(index, narrow_range(sign))?)))?;
        let addend = self.addends.of(index);
        let rest = whole.clone().plus_constant((-addend).into());
        let (sign, form, addend) =
            match addend != 0 && self.is_within(&rest, narrow_range(Sign::Signed)) {
                true => (Sign::Signed, rest, addend),
                false => (sign, whole, 0),
            };
        let is_steady = self.is_steady(&form, sign).is_some();
        self.findings.indices.insert(
            result,
            Index {
                sign,
                addend,
                is_steady,
            },
        );
        Some(())
    }

    fn is_steady(&mut self, form: &Poly, sign: Sign) -> Option<()> {
        let open = self.loops.last()?;
        let (counter, _) = form.newest_variable()?;
        let (_, pace) = open.paces.iter().find(|(atom, _)| *atom == counter)?;
        let (factor, start) = form.split(counter);
        let step = factor.times(pace)?;
        let is_invariant = start
            .atoms()
            .chain(step.atoms())
            .all(|atom| atom < open.first_variable);
        let is_steady = is_invariant
            && self.is_within(&start, narrow_range(sign))
            && self.is_within(&step, narrow_range(Sign::Signed));
        is_steady.then_some(())
    }
}
