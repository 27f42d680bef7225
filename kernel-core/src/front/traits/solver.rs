//! Proving predicates as their types become known.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::table::Table;
use crate::front::intern::DeferredError;
use crate::front::limits::TRAIT_DEPTH;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Signature, TraitRef, Ty, intern_args};

/// How many predicates one question may try, however they nest.
const FUEL: u32 = 500_000;

/// What is known of a closure of the body being checked.
#[derive(Clone, Copy)]
pub struct ClosureFacts {
    pub signature: Signature,
    pub is_copy: bool,
}

/// What one attempt at a predicate came to.
pub(super) enum Progress {
    /// It holds if the predicates that were queued do.
    Done,
    /// More must be known of its types.
    Stalled,
    Failed,
}

/// Work that need not be repeated. Without this, a chain of iterator adapters takes exponential time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Memo {
    Queued(Predicate),
    Normalized(Ty),
}

pub struct Solver<'p> {
    pub(super) program: &'p Program,
    pub table: Table,
    /// The body being checked, or `None` when every type is concrete and `impl Trait` is revealed.
    pub(super) owner: Option<DefId>,
    /// What the owner's bounds promise.
    pub environment: Rc<[Predicate]>,
    pub closures: Vec<ClosureFacts>,
    /// Set when an answer rested on a trait that cannot be seen, or on lifetimes.
    pub guessed: Option<DeferredError>,
    /// The bounds whose candidate impls are being tried, outermost first.
    pub(super) evaluating: Vec<TraitRef>,
    /// Predicates to try, each with the length of the chain that led to it.
    ready: Vec<(Predicate, u32)>,
    stalled: Vec<Option<(Predicate, u32)>>,
    /// For each variable, the stalled predicates that mention it.
    waiting: FxHashMap<u32, Vec<usize>>,
    /// How much of the table's trail has woken its predicates.
    woken: usize,
    pub(super) memos: FxHashMap<Memo, Ty>,
    memo_trail: Vec<Memo>,
    pub(super) depth: u32,
    fuel: u32,
}

impl<'p> Solver<'p> {
    pub(super) fn new(
        program: &'p Program,
        owner: Option<DefId>,
        environment: Rc<[Predicate]>,
    ) -> Self {
        Solver {
            program,
            table: Table::default(),
            owner,
            environment,
            closures: Vec::new(),
            guessed: None,
            evaluating: Vec::new(),
            ready: Vec::new(),
            stalled: Vec::new(),
            waiting: FxHashMap::default(),
            woken: 0,
            memos: FxHashMap::default(),
            memo_trail: Vec::new(),
            depth: 0,
            fuel: FUEL,
        }
    }

    /// A solver for the body of `owner`, which assumes its bounds.
    pub fn for_body(program: &'p Program, owner: DefId) -> Self {
        let environment = program.caches.environments.get(owner, Rc::default, || {
            let written: Rc<[_]> = program
                .elaborate(program.predicates(owner).iter().copied())
                .into();
            let mut solver = Solver::new(program, Some(owner), written.clone());
            let normal: Vec<_> = written
                .iter()
                .map(|p| p.map(|ty| solver.normalize(ty)))
                .collect();
            solver.solve();
            let resolved = normal
                .into_iter()
                .zip(written.iter())
                .map(|(normal, &written)| {
                    let mut is_settled = true;
                    let normal = normal.map(|ty| {
                        let ty = solver.table.resolve(ty);
                        is_settled &= !ty.has_var();
                        ty
                    });
                    if is_settled { normal } else { written }
                });
            resolved.collect()
        });
        Solver::new(program, Some(owner), environment)
    }

    /// A variable for each generic parameter of `def` after those that `outer` gives.
    pub fn fresh_args(&self, def: DefId, outer: &[Ty]) -> Args {
        let count = self.program.generics(def).params.len();
        let fresh = std::iter::repeat_with(|| self.table.fresh());
        intern_args(
            &outer
                .iter()
                .copied()
                .chain(fresh)
                .take(count)
                .collect::<Vec<_>>(),
        )
    }

    /// Queues a predicate, whose types need not be normalised.
    pub fn require(&mut self, predicate: Predicate) {
        self.ready.push((predicate, self.depth + 1));
    }

    /// Queues all that `def` asks of its generic arguments.
    pub fn require_bounds(&mut self, def: DefId, args: Args) {
        self.program
            .predicates(def)
            .iter()
            .for_each(|predicate| self.require(predicate.subst(args)));
    }

    pub(super) fn remember(&mut self, memo: Memo, ty: Ty) {
        if self.memos.insert(memo, ty).is_none() {
            self.memo_trail.push(memo);
        }
    }

    /// Runs `trial`, with a queue of its own, and undoes all that it did.
    pub fn probe<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        let (snapshot, memos) = (self.table.snapshot(), self.memo_trail.len());
        let ready = std::mem::take(&mut self.ready);
        let result = trial(self);
        self.ready = ready;
        self.table.roll_back(snapshot);
        self.memo_trail
            .drain(memos..)
            .for_each(|memo| _ = self.memos.remove(&memo));
        result
    }

    /// In a probe: whether all that is queued can still hold.
    pub fn may_hold(&mut self) -> bool {
        if self.depth == 0 {
            self.fuel = FUEL;
        }
        let mut stalled = Vec::new();
        let mut known = self.table.trail.len();
        loop {
            while let Some((predicate, depth)) = self.ready.pop() {
                match self.attempt(predicate, depth, false) {
                    (_, Progress::Done) => {}
                    (predicate, Progress::Stalled) => stalled.push((predicate, depth)),
                    (_, Progress::Failed) => return false,
                }
            }
            if std::mem::replace(&mut known, self.table.trail.len()) == known {
                return true;
            }
            self.ready.append(&mut stalled);
        }
    }

    /// Whether `predicate` can hold, as far as is known. Changes nothing.
    pub fn allows(&mut self, predicate: Predicate) -> bool {
        self.probe(|this| {
            this.require(predicate);
            this.may_hold()
        })
    }

    /// Draws every conclusion that the queued predicates allow.
    ///
    /// rustc has proved them, so one that fails here rests on an impl that cannot be seen.
    pub fn solve(&mut self) {
        loop {
            for var in self.table.trail[self.woken..].iter() {
                let indices = self.waiting.remove(var).into_iter().flatten();
                self.ready
                    .extend(indices.filter_map(|index| self.stalled[index].take()));
            }
            self.woken = self.table.trail.len();
            if self.ready.is_empty() {
                return;
            }
            for (predicate, depth) in std::mem::take(&mut self.ready) {
                self.fuel = FUEL;
                match self.attempt(predicate, depth, true) {
                    (_, Progress::Done) => {}
                    (predicate, Progress::Stalled) => self.stall(predicate, depth),
                    (predicate, Progress::Failed) => {
                        self.give_up(predicate, self.unproved(predicate, depth))
                    }
                }
            }
        }
    }

    fn stall(&mut self, predicate: Predicate, depth: u32) {
        for input in predicate.inputs() {
            input.for_each_var(|_, var, _| {
                self.waiting
                    .entry(var)
                    .or_default()
                    .push(self.stalled.len())
            });
        }
        self.stalled.push(Some((predicate, depth)));
    }

    /// The predicates that wait for the variable `var`.
    pub fn stalled_on(&self, var: u32) -> Vec<Predicate> {
        let indices = self.waiting.get(&var).into_iter().flatten();
        indices
            .filter_map(|&index| Some(self.stalled[index]?.0))
            .collect()
    }

    /// Every predicate that is still waiting.
    pub fn all_stalled(&self) -> impl Iterator<Item = Predicate> {
        self.stalled.iter().flatten().map(|stalled| stalled.0)
    }

    fn unproved(&self, predicate: Predicate, depth: u32) -> DeferredError {
        match predicate {
            _ if depth > TRAIT_DEPTH => {
                DeferredError::limit(format!("trait bounds nest more than {TRAIT_DEPTH} deep"))
            }
            Predicate::Foreign(_, error) => error,
            Predicate::Trait(bound) => self.program.missing_impl(bound),
            Predicate::Projection(def, args, _) => self
                .program
                .missing_impl(self.program.trait_ref_of(def, args)),
        }
    }

    /// Accepts that `predicate` might have decided any variable in it.
    pub(super) fn give_up(&mut self, predicate: Predicate, error: DeferredError) {
        predicate.map(|ty| {
            self.table.taint(ty, error);
            ty
        });
        if let Predicate::Projection(_, _, value) = predicate
            && let Head::Var(var, _) = self.table.shallow(value).head()
        {
            self.table.bind(var, error.into());
        }
    }

    /// Whether nothing more can be learnt about `ty`.
    pub(super) fn is_settled(&self, ty: Ty) -> bool {
        !(ty.has_var() || ty.has_closure() && self.owner.is_some())
    }

    /// Tries a predicate once. If it is `trusted`, it is only used to learn types.
    fn attempt(
        &mut self,
        predicate: Predicate,
        depth: u32,
        trusted: bool,
    ) -> (Predicate, Progress) {
        if depth > TRAIT_DEPTH || self.fuel == 0 {
            return (predicate, Progress::Failed);
        }
        self.fuel -= 1;
        let outer = std::mem::replace(&mut self.depth, depth);
        let predicate = predicate.map(|ty| self.normalize(ty));
        let progress = match predicate {
            Predicate::Foreign(_, error) => {
                self.guessed = Some(error);
                self.give_up(predicate, error);
                Progress::Done
            }
            Predicate::Trait(bound)
                if trusted && bound.args.iter().all(|&ty| self.is_settled(ty)) =>
            {
                Progress::Done
            }
            Predicate::Trait(bound) if bound.def == self.program.core("marker::Sized") => {
                match trusted || self.may_be_sized(bound.args[0]) {
                    true => Progress::Done,
                    false => Progress::Failed,
                }
            }
            Predicate::Trait(_) if self.memos.contains_key(&Memo::Queued(predicate)) => {
                Progress::Done
            }
            Predicate::Trait(bound) => self.prove(bound),
            Predicate::Projection(def, args, value) => self.equate(def, args, value),
        };
        if let (Predicate::Trait(bound), Progress::Done) = (predicate, &progress)
            && !(trusted && bound.args.iter().all(|&ty| self.is_settled(ty)))
        {
            self.remember(Memo::Queued(predicate), bound.args[0]);
        }
        self.depth = outer;
        (predicate, progress)
    }
}
