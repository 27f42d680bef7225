//! Infers the invariants of loops, by assuming candidates and dropping those that are refuted.
//!
//! This is the Houdini method, and each proof is by induction. A [`Candidate`] is assumed about a
//! parameter if it holds for the initial value, and it must be proved again at every back edge. If
//! that fails, it is marked as refuted, and the whole analysis starts again without it.
//!
//! An induction variable becomes a polynomial in a *counter*, a variable that starts at zero and
//! never decreases. The loop's induction variables share a counter where they can, so that an exit
//! test on one of them bounds the others too:
//!
//! ```text
//! loop (i = 0, at = start) {            i = k, and at = start + pitch * k, with k >= 0
//!     if !(i < n) { break }             k <= n - 1
//!     use(x[at])                        so at <= start + pitch * (n - 1)
//!     continue (i + 1, at + pitch)      both polynomials grew by their strides
//! }
//! ```

use super::{Analysis, narrow_range};
use crate::analysis::{ExitTest, Interval, LoopInfo};
use crate::ir::*;
use crate::opt::specialise::solver::{Allow, Atom, FactKind, Poly};

/// The range of a counter, given that its induction variable starts and stays within 32 bits.
const COUNTER_RANGE: Interval = Interval {
    low: 0,
    high: 1 << 32,
};

/// Something that may hold for a parameter at the start of every iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Candidate {
    /// Each iteration adds its stride to it.
    Affine,
    /// It fits 32 bits.
    Fits(Sign),
    NonNegative,
    AtLeastStart,
    AtMostStart,
    /// It stays within the symbolic upper bound of its initial value, as a masked index does.
    AtMostBound,
}

/// A loop that encloses the current instruction.
pub struct OpenLoop {
    label: Label,
    /// How many blocks and loops enclose it.
    depth: usize,
    /// See [`Analysis::only_exit`].
    pub only_exit: Option<Op>,
    /// The atoms before this one are invariant in the loop.
    pub first_variable: Atom,
    /// Each counter, with what an iteration adds to it.
    pub counters: Vec<(Atom, Poly)>,
    params: Vec<Param>,
}

/// A loop parameter that seems to be a size or an index.
struct Param {
    value: Value,
    position: usize,
    start: Poly,
    /// A symbolic upper bound of `start`, if one was looked for and found.
    bound: Option<Poly>,
    stride: Option<Poly>,
    assumed: Vec<Candidate>,
}

impl Param {
    /// The inequality that a candidate about order claims for a value `poly` of this parameter.
    fn inequality(&self, candidate: Candidate, poly: &Poly) -> Option<Poly> {
        match candidate {
            Candidate::AtLeastStart => poly.minus(&self.start),
            Candidate::AtMostStart => self.start.minus(poly),
            Candidate::AtMostBound => self.bound.as_ref()?.minus(poly),
            _ => Some(poly.clone()),
        }
    }
}

impl Analysis<'_> {
    fn may_assume(&self, param: Value, candidate: Candidate) -> bool {
        (self.refuted.as_ref()).is_some_and(|refuted| !refuted.contains(&(param, candidate)))
    }

    /// Visits a loop, and returns false since control never runs off a loop's end.
    pub(super) fn visit_loop(
        &mut self,
        label: Label,
        values: &[Value],
        init: &[Operand],
        body: &mut [Inst],
    ) -> bool {
        let info = LoopInfo::new(label, values, init, body);
        let updates = info.back_edges.first().copied().unwrap_or_default();
        let mut params = Vec::new();
        for (position, &value) in values.iter().enumerate().take(updates.len()) {
            if matches!(self.function.values[value], Type::I32 | Type::I64)
                && self.inputs.sizes.contains(value)
            {
                let stride = info.likely_stride(position);
                let stride = stride.filter(|_| self.may_assume(value, Candidate::Affine));
                params.push(Param {
                    value,
                    position,
                    stride: stride.map(|stride| match stride.op {
                        BinaryOp::Sub => self.poly(stride.amount).negated(),
                        _ => self.poly(stride.amount),
                    }),
                    start: self.poly(init[position]),
                    bound: None,
                    assumed: Vec::new(),
                });
            }
        }
        if let Some(exit) = info.exit_tests().first()
            && let Some(param) = params
                .iter_mut()
                .find(|it| it.position == exit.variable.position)
        {
            self.clamp_start(param, exit, body);
        }
        // The parameter that the loop compares first gets the counter that the others will share.
        let mut compared = Vec::new();
        walk(body, &mut |inst| {
            if let Op::Compare(_, a, b) = inst.op {
                compared.extend([a, b]);
            }
        });
        params.sort_by_key(|param| {
            let names = [param.value.into(), updates[param.position]];
            let first_use = compared.iter().position(|operand| names.contains(operand));
            first_use.unwrap_or(usize::MAX)
        });
        let mark = self.solver.mark();
        let mut open = OpenLoop {
            label,
            depth: self.depth(),
            only_exit: self.only_exit(label, body),
            first_variable: self.solver.next_variable(),
            counters: Vec::new(),
            params: Vec::new(),
        };
        for mut param in params {
            if let Some(poly) = self.assume_candidates(&mut param, &mut open.counters) {
                self.polys.insert(param.value, poly);
                open.params.push(param);
            }
        }
        self.loops.push(open);
        self.region(body, false);
        self.loops.pop();
        self.solver.restore(mark);
        false
    }

    /// Makes `start..end` start at `min(start, end)`, if only `end` fits 32 bits. The loop does the
    /// same, provided that it begins with this test and does not pass the counter on when it leaves.
    fn clamp_start(&mut self, param: &mut Param, exit: &ExitTest, body: &[Inst]) -> Option<()> {
        let mut is_passed_on = false;
        walk(&body[1..=exit.at], &mut |inst| {
            (inst.op).for_each_operand(|&operand| is_passed_on |= operand == param.value.into())
        });
        let is_plain = exit.is_upper && !exit.is_inclusive && exit.sign == Sign::Unsigned;
        let is_wide = self.function.values[param.value] == Type::I64;
        (exit.at == 1 && is_plain && is_wide && !is_passed_on).then_some(())?;
        let narrow = narrow_range(Sign::Unsigned);
        (!self.is_within(&param.start, narrow)).then_some(())?;
        let end = self.poly_within(exit.bound, narrow)?;
        let start = self.exact(exit.variable.start, Sign::Unsigned);
        param.start = self.min_or_max(true, [start, end])?;
        self.proved.clamped_starts.insert(param.value, exit.bound);
        Some(())
    }

    /// The base case: assumes the candidates that hold for a parameter's initial value, and returns
    /// its polynomial.
    fn assume_candidates(
        &mut self,
        param: &mut Param,
        counters: &mut Vec<(Atom, Poly)>,
    ) -> Option<Poly> {
        let iterations = counters.iter().find(|(_, by)| by.as_constant() == Some(1));
        if let (Some(stride), Some(&(iterations, _))) = (&param.stride, iterations) {
            param.assumed.push(Candidate::Affine);
            return param.start.clone().plus_product(stride, &iterations.into());
        }
        let sign = [Sign::Signed, Sign::Unsigned].into_iter().find(|&sign| {
            self.may_assume(param.value, Candidate::Fits(sign))
                && self.is_within(&param.start, narrow_range(sign))
        })?;
        let narrow = narrow_range(sign);
        // Factor the stride into a constant `unit` and a non-negative `increment` of a new counter.
        // For a stride of `4 * n`, the parameter is `start + 4 * k`, and `k` grows by `n`.
        let factors = param.stride.as_ref().and_then(|stride| {
            let units = [stride.content(), -stride.content()];
            units.into_iter().find_map(|unit| {
                let increment = stride.divided_by(&Poly::constant(unit))?;
                (self.is_within(&increment, COUNTER_RANGE)).then_some((unit, increment))
            })
        });
        let mut candidates = vec![Candidate::NonNegative];
        let poly = match factors {
            Some((unit, increment)) => {
                let atom = self.solver.next_variable();
                let counter = self.solver.natural(COUNTER_RANGE.high);
                let poly = param.start.plus(&counter.scaled(unit)?)?;
                counters.push((atom, increment));
                param.assumed.push(Candidate::Affine);
                // The counter's sign gives one end of the range, and `Fits` claims the other.
                if unit > 0 {
                    candidates.clear();
                    self.solver
                        .assume(poly.at_most(narrow.high), FactKind::Loose);
                } else {
                    self.solver
                        .assume(poly.at_least(narrow.low), FactKind::Loose);
                }
                poly
            }
            None => {
                candidates.extend([Candidate::AtLeastStart, Candidate::AtMostStart]);
                if !param.start.is_symbolic() {
                    param.bound = self.solver.upper_bound(&param.start);
                    candidates.push(Candidate::AtMostBound);
                }
                self.solver.variable(narrow)
            }
        };
        param.assumed.push(Candidate::Fits(sign));
        self.proved.params.insert(param.value, sign);
        for candidate in candidates {
            if self.may_assume(param.value, candidate)
                && self.holds(candidate, param, &param.start)
                && let Some(fact) = param.inequality(candidate, &poly)
            {
                self.solver.assume(fact, FactKind::Plain);
                param.assumed.push(candidate);
            }
        }
        Some(poly)
    }

    /// Whether a candidate holds for an iteration in which the parameter's polynomial is `poly`.
    fn holds(&mut self, candidate: Candidate, param: &Param, poly: &Poly) -> bool {
        match candidate {
            Candidate::Affine => (param.stride.as_ref())
                .and_then(|stride| self.polys[&param.value].plus(stride))
                .is_some_and(|expected| expected == *poly),
            Candidate::Fits(sign) => self.is_within(poly, narrow_range(sign)),
            _ => param.inequality(candidate, poly).is_some_and(|goal| {
                let precondition = self.solver.solve(&goal, Allow::SizeLimits);
                self.solver.add_to_guard(precondition)
            }),
        }
    }

    /// The inductive step: proves each assumed candidate for the values that a `Continue` passes.
    /// Returns false, since control does not go on.
    pub(super) fn back_edge(&mut self, label: Label, args: &[Operand]) -> bool {
        let position = self.loops.iter().rposition(|open| open.label == label);
        let position = position.expect("a continue names an enclosing loop");
        self.outermost_target = self.outermost_target.min(self.loops[position].depth + 1);
        let params = std::mem::take(&mut self.loops[position].params);
        for param in &params {
            let next = self.poly(args[param.position]);
            for &candidate in &param.assumed {
                if !self.holds(candidate, param, &next) {
                    let refuted = self.refuted.as_mut().expect("it was assumed");
                    refuted.insert((param.value, candidate));
                    // The polynomial itself was wrong, so the others deserve another try.
                    if candidate == Candidate::Affine {
                        break;
                    }
                }
            }
        }
        self.loops[position].params = params;
        false
    }
}
