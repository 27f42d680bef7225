//! Fulfilment: proving obligations as their types become known.
//!
//! This mirrors `rustc_trait_selection::traits::fulfill`. An obligation that needs more type
//! information stalls on its inference variables, and is woken when one of them is bound.
//!
//! There are two loops. [`Solver::fulfill`] commits to what it learns. It trusts that rustc has
//! proved every obligation, so it skips those with no inference variable left, which is most of
//! them. [`Solver::evaluate_pending`] runs inside a probe to choose between candidates, where the
//! answer does matter, so it proves everything.
//!
//! Exceeding a limit is called overflow. The obligation is then assumed to hold, and the answer is
//! marked as uncertain. If it failed instead, method lookup would go on to a method that rustc does
//! not pick.

use super::{Memo, Solver};
use crate::front::error::DeferredError;
use crate::front::limits::{TRAIT_DEPTH, TRAIT_STEPS};
use crate::front::names::DefId;
use crate::front::types::{Args, Head, Predicate, Ty};

/// A predicate that must be proved.
#[derive(Clone, Copy)]
pub(super) struct Obligation {
    predicate: Predicate,
    /// The length of the chain of obligations that led to it.
    depth: u32,
}

/// The result of processing an obligation once.
pub(super) enum Progress {
    /// It holds if the nested obligations, which have been registered, do.
    Done,
    /// It is ambiguous until more is known about its types.
    Stalled,
    Failed,
}

impl Solver<'_> {
    /// Registers an obligation. Its types need not be normalised.
    pub fn register(&mut self, predicate: Predicate) {
        let depth = self.depth + 1;
        self.ready.push(Obligation { predicate, depth });
    }

    /// Registers the predicates of `def`, for the generic arguments `args`.
    pub fn register_predicates(&mut self, def: DefId, args: Args) {
        for predicate in self.program.predicates(def).iter() {
            self.register(predicate.subst(args));
        }
    }

    /// Whether the obligations registered in the current probe may hold. One that stays ambiguous
    /// may.
    ///
    /// As in rustc, they are tried depth first and in the order in which they are written. An impl
    /// may rely on an early bound to fail before a later one recurses without end.
    pub fn evaluate_pending(&mut self) -> bool {
        self.reset_if_root();
        let (mut stack, mut stalled) = (Vec::new(), Vec::new());
        let mut known = self.table.undo_log.len();
        loop {
            stack.extend(self.ready.drain(..).rev());
            match stack.pop() {
                Some(mut obligation) => match self.process(&mut obligation, false) {
                    Progress::Done => {}
                    Progress::Stalled => stalled.push(obligation),
                    Progress::Failed => return false,
                },
                None if known == self.table.undo_log.len() => return true,
                None => {
                    known = self.table.undo_log.len();
                    self.ready.append(&mut stalled);
                }
            }
        }
    }

    /// Whether `predicate` may hold, as far as is known, or the overflow that left it undecided.
    /// This changes nothing.
    pub fn may_hold(&mut self, predicate: Predicate) -> Result<bool, DeferredError> {
        let may_hold = self.probe(|this| {
            this.register(predicate);
            this.evaluate_pending()
        });
        self.overflow.filter(|_| may_hold).map_or(Ok(may_hold), Err)
    }

    /// Resets the limits and the cache for a root obligation, which is one that no other led to.
    pub(super) fn reset_if_root(&mut self) {
        if self.depth == 0 && self.evaluating.is_empty() {
            (self.steps, self.overflow) = (0, None);
            self.winnowed = Default::default();
        }
    }

    /// Counts a step at `depth`, and returns the overflow if that exceeds a limit.
    fn count_step(&mut self, depth: u32) -> Option<DeferredError> {
        let has_steps = self.steps < TRAIT_STEPS;
        self.steps += u32::from(has_steps);
        if has_steps && depth <= TRAIT_DEPTH {
            return None;
        }
        let describe = || match has_steps {
            true => format!("trait bounds nest more than {TRAIT_DEPTH} deep"),
            false => format!("proving a trait bound takes more than {TRAIT_STEPS} steps"),
        };
        let error = || DeferredError::limit(describe());
        Some(*self.overflow.get_or_insert_with(error))
    }

    /// Processes obligations until all are proved or stalled, like rustc's `select_where_possible`.
    ///
    /// rustc has proved them all, so one that fails here relies on an impl that cannot be seen.
    pub fn fulfill(&mut self) {
        loop {
            for var in self.table.undo_log[self.woken..].iter() {
                let indices = self.waiting.remove(var).into_iter().flatten();
                self.ready
                    .extend(indices.filter_map(|index| self.stalled[index].take()));
            }
            self.woken = self.table.undo_log.len();
            if self.ready.is_empty() {
                return;
            }
            for mut obligation in std::mem::take(&mut self.ready) {
                self.reset_if_root();
                match self.process(&mut obligation, true) {
                    Progress::Done => {}
                    Progress::Stalled => self.stall(obligation),
                    Progress::Failed => {
                        let error = self.fulfillment_error(obligation.predicate);
                        self.taint_predicate(obligation.predicate, error)
                    }
                }
            }
        }
    }

    fn stall(&mut self, obligation: Obligation) {
        let index = self.stalled.len();
        for input in obligation.predicate.inputs() {
            input.for_each_var(|_, var, _| self.waiting.entry(var).or_default().push(index));
        }
        self.stalled.push(Some(obligation));
    }

    /// The predicates that wait for the variable `var`.
    pub fn stalled_on(&self, var: u32) -> Vec<Predicate> {
        let indices = self.waiting.get(&var).into_iter().flatten();
        indices
            .filter_map(|&index| Some(self.stalled[index]?.predicate))
            .collect()
    }

    /// Every predicate that is still waiting.
    pub fn all_stalled(&self) -> impl Iterator<Item = Predicate> {
        self.stalled
            .iter()
            .flatten()
            .map(|stalled| stalled.predicate)
    }

    fn fulfillment_error(&self, predicate: Predicate) -> DeferredError {
        match predicate {
            Predicate::Error(_, error) => error,
            Predicate::Trait(bound) => self.program.missing_impl(bound),
            Predicate::Projection(def, args, _) => self
                .program
                .missing_impl(self.program.trait_ref_of(def, args)),
        }
    }

    /// Gives up on `predicate`. Its proof might have decided any variable in it, so they are
    /// tainted.
    pub(super) fn taint_predicate(&mut self, predicate: Predicate, error: DeferredError) {
        predicate.map(|ty| {
            self.table.taint(ty, error);
            ty
        });
        if let Predicate::Projection(_, _, value) = predicate
            && let Head::Var(var, _) = self.table.shallow_resolve(value).head()
        {
            self.table.bind(var, error.into());
        }
    }

    /// Treats `predicate` as proved although `error` prevents deciding it.
    fn assume_to_hold(&mut self, predicate: Predicate, error: DeferredError) -> Progress {
        self.uncertainty = Some(error);
        self.taint_predicate(predicate, error);
        Progress::Done
    }

    /// Whether proving a bound can teach nothing more about `ty`. A closure of the body being
    /// checked may still have variables in its signature.
    fn is_settled(&self, ty: Ty) -> bool {
        !(ty.has_var() || ty.has_closure() && self.owner.is_some())
    }

    /// Normalises an obligation and tries it once. If it is `trusted`, that is only to infer types.
    fn process(&mut self, obligation: &mut Obligation, trusted: bool) -> Progress {
        let Obligation { predicate, depth } = *obligation;
        if let Some(overflow) = self.count_step(depth) {
            return self.assume_to_hold(predicate, overflow);
        }
        let outer = std::mem::replace(&mut self.depth, depth);
        let predicate = predicate.map(|ty| self.normalize(ty));
        obligation.predicate = predicate;
        let is_skipped = trusted && predicate.inputs().iter().all(|&ty| self.is_settled(ty));
        let progress = match predicate {
            Predicate::Error(_, error) => self.assume_to_hold(predicate, error),
            Predicate::Trait(_) if is_skipped => Progress::Done,
            Predicate::Trait(bound) if bound.def == self.program.core("marker::Sized") => {
                match trusted || self.may_be_sized(bound.args[0]) {
                    true => Progress::Done,
                    false => Progress::Failed,
                }
            }
            Predicate::Trait(_) if self.memos.contains_key(&Memo::Proved(predicate)) => {
                Progress::Done
            }
            Predicate::Trait(bound) => self.prove(bound),
            Predicate::Projection(def, args, value) => self.prove_projection(def, args, value),
        };
        if let (Predicate::Trait(bound), Progress::Done) = (predicate, &progress)
            && !is_skipped
        {
            self.remember(Memo::Proved(predicate), bound.args[0]);
        }
        self.depth = outer;
        progress
    }
}
