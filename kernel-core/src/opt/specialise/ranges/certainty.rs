//! Judges whether a correct launch could fail the condition that replaces a check.
//!
//! The solver's preconditions are sufficient, but not always necessary. For `x[index()]` it asks
//! for `threads <= x.len()`, and a launch that fails this does panic. For
//! `if keep[index()] { x[index()] }` it asks for the same, although the data may keep every thread
//! in bounds. Such a launch should lose only that check's removal, so a kernel gets a guarded
//! version for each [`Certainty`] that its checks have.
//!
//! A wrong judgement costs only speed, because every version is correct.

use super::Analysis;
use crate::ir::*;
use crate::opt::specialise::solver::{Allow, Fact, FactKind, Poly, Precondition, Role};

/// How sure it is that every correct launch meets a precondition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The check is under a condition that the solver does not understand, such as one on loaded
    /// data. Or the precondition compares the check with another one that remains.
    Doubtful,
    /// The solver knows every condition on the way to the check, but its bounds may not be reached.
    Likely,
    /// Some thread reaches the bound, so a launch that fails the precondition panics.
    Exact,
}

impl Certainty {
    /// The next greater certainty.
    pub fn next(self) -> Option<Certainty> {
        match self {
            Certainty::Doubtful => Some(Certainty::Likely),
            Certainty::Likely => Some(Certainty::Exact),
            Certainty::Exact => None,
        }
    }
}

impl Analysis<'_> {
    /// A precondition for a goal that a correct launch meets. If the one that the solver finds is
    /// less certain than this version allows, or than `at_most`, then only size limits are asked for.
    pub(super) fn solve_check(&mut self, goal: &Poly, at_most: Certainty) -> Precondition {
        let (precondition, compares_checks) = self.solver.solve_check(goal);
        if self.solver.only_limits_sizes(&precondition) {
            return precondition;
        }
        let own = if compares_checks {
            Certainty::Doubtful
        } else if self.solver.is_least_at_a_corner(goal) {
            Certainty::Exact
        } else {
            Certainty::Likely
        };
        let certainty = own.min(at_most).min(self.path_certainty);
        if certainty < self.least_allowed {
            return self.solver.solve(goal, Allow::SizeLimits);
        }
        self.pending_certainty = self.pending_certainty.min(certainty);
        precondition
    }

    /// Makes the guard test the precondition that `solve` builds with [`Analysis::solve_check`].
    /// Returns whether the check is then known to pass.
    pub(super) fn guard_check(&mut self, solve: impl FnOnce(&mut Self) -> Precondition) -> bool {
        let outer = std::mem::replace(&mut self.pending_certainty, Certainty::Exact);
        let precondition = solve(self);
        let certainty = std::mem::replace(&mut self.pending_certainty, outer);
        if precondition != Precondition::Never {
            self.least_used = self.least_used.min(certainty);
        }
        self.solver.add_to_guard_if_reached(precondition)
    }

    /// Assumes the condition of a branch that is not a check, and lowers the path's certainty to
    /// match. `other_arm` is the code that runs if the condition has the other truth.
    pub(super) fn take_branch(&mut self, condition: Operand, truth: bool, other_arm: &[Inst]) {
        let mark = self.solver.mark();
        let is_understood = self.assume(condition, truth, FactKind::Branch);
        let facts = self.solver.since(mark);
        let certainty = if !is_understood || facts.iter().any(|f| self.solver.has_data(&f.poly)) {
            Certainty::Doubtful
        } else if facts.iter().all(|fact| fact.poly.is_symbolic())
            || self.bound_counter(mark, other_arm).is_some()
        {
            Certainty::Exact
        } else {
            Certainty::Likely
        };
        self.path_certainty = self.path_certainty.min(certainty);
    }

    /// Recognises `counter < n` as the only exit test of the innermost loop, where the host knows
    /// `n`. Every thread then runs every iteration, provided that there is one.
    fn bound_counter(&mut self, mark: usize, other_arm: &[Inst]) -> Option<()> {
        let (open, [fact]) = (self.loops.last()?, self.solver.since(mark)) else {
            return None;
        };
        let (counter, _) = fact.poly.newest_variable()?;
        let (coefficient, last) = fact.poly.split(counter);
        let is_counted = open.counters.contains(&(counter, Poly::constant(1)))
            && coefficient.as_constant() == Some(-1)
            && last.is_symbolic()
            && open.only_exit.as_ref() == Some(&other_arm.last()?.op);
        is_counted.then_some(())?;
        self.solver.set_role(&counter.into(), Role::Independent);
        if last.as_constant().is_none() {
            let (poly, kind) = (last, FactKind::Branch);
            self.solver.push_fact(Fact { poly, kind });
        }
        Some(())
    }
}
