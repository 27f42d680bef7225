//! Unification and trait solving, after `rustc_infer` and `rustc_trait_selection`.
//!
//! The design is that of rustc's older solver, not of `rustc_next_trait_solver`. One [`Solver`]
//! combines rustc's `InferCtxt`, `FulfillmentContext` and `SelectionContext`. It is used in two
//! ways: while a generic body is checked, it assumes that body's where-clauses; during
//! monomorphisation, every type is concrete and opaque types are revealed.
//!
//! - `unify` holds the inference variables.
//! - `fulfill` keeps the obligations, and processes them as their types become known.
//! - `select` finds the candidate that proves a trait obligation, and `confirm` commits to it.
//! - `param_env` supplies the where-clause candidates, and `impls` the impl candidates.
//! - `project` normalises associated types.
//! - `markers` handles `Sized` and the auto traits.
//! - `instance` answers the questions about concrete types that lowering asks.

mod confirm;
mod fulfill;
mod impls;
mod instance;
mod markers;
mod param_env;
mod project;
mod select;
mod unify;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::fulfill::Obligation;
pub use self::instance::{CallKind, Instance};
use self::unify::InferTable;
use super::error::DeferredError;
use super::names::DefId;
use super::program::Program;
use super::query::QueryCache;
use super::types::{Args, Predicate, Signature, TraitRef, Ty, collect_args};

/// The results of this module's queries.
#[derive(Default)]
pub struct Tables {
    impls: RefCell<impls::ImplIndex>,
    param_envs: QueryCache<DefId, Rc<[Predicate]>>,
    /// The normal form of each concrete type that contains aliases.
    revealed: RefCell<FxHashMap<Ty, Ty>>,
    instances: QueryCache<(DefId, Args), Result<Instance, DeferredError>>,
}

/// What is known of a closure in the body being checked.
#[derive(Clone, Copy)]
pub struct ClosureInfo {
    pub signature: Signature,
    pub is_copy: bool,
}

/// A result that need not be derived again. Without these, a chain of iterator adapters takes
/// exponential time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memo {
    Proved(Predicate),
    Normalized(Ty),
}

/// The inference variables and obligations of one body, or of one question about concrete types.
pub struct Solver<'p> {
    program: &'p Program,
    pub table: InferTable,
    /// The body being checked, or `None` during monomorphisation.
    owner: Option<DefId>,
    /// The owner's where-clauses, elaborated and normalised.
    param_env: Rc<[Predicate]>,
    pub closures: Vec<ClosureInfo>,
    /// Set when a bound was assumed to hold and rustc might disagree, because it depends on a trait
    /// that cannot be seen or on lifetimes, or exceeds a limit. Method lookup reads this.
    pub uncertainty: Option<DeferredError>,
    /// The bounds whose candidates are being winnowed, outermost first.
    evaluating: Vec<TraitRef>,
    /// The only impl that can apply, if any, for each bound that the current root obligation has had
    /// winnowed. Probes do not roll this back.
    winnowed: FxHashMap<TraitRef, Option<DefId>>,
    /// The obligations to process next.
    ready: Vec<Obligation>,
    /// The obligations that wait for a variable. One that has been woken leaves a `None`.
    stalled: Vec<Option<Obligation>>,
    /// For each variable, the indices in `stalled` of the obligations that mention it.
    waiting: FxHashMap<u32, Vec<usize>>,
    /// How many entries of the table's undo log have woken their obligations.
    woken: usize,
    memos: FxHashMap<Memo, Ty>,
    /// The keys of `memos` in the order of insertion, so that a probe can remove its own.
    memo_log: Vec<Memo>,
    /// The depth of the obligation being processed.
    depth: u32,
    /// How many obligations have been processed for the current root obligation.
    steps: u32,
    /// The first limit that the current root obligation exceeded.
    overflow: Option<DeferredError>,
}

impl<'p> Solver<'p> {
    fn new(program: &'p Program, owner: Option<DefId>, param_env: Rc<[Predicate]>) -> Self {
        Solver {
            program,
            table: InferTable::default(),
            owner,
            param_env,
            closures: Vec::new(),
            uncertainty: None,
            evaluating: Vec::new(),
            winnowed: FxHashMap::default(),
            ready: Vec::new(),
            stalled: Vec::new(),
            waiting: FxHashMap::default(),
            woken: 0,
            memos: FxHashMap::default(),
            memo_log: Vec::new(),
            depth: 0,
            steps: 0,
            overflow: None,
        }
    }

    /// A solver for the body of `owner`, which assumes its where-clauses.
    pub fn for_body(program: &'p Program, owner: DefId) -> Self {
        Solver::new(program, Some(owner), program.param_env(owner))
    }

    /// Generic arguments for `def`: `outer`, and then a new variable for each remaining parameter.
    pub fn fresh_args(&self, def: DefId, outer: &[Ty]) -> Args {
        let count = self.program.generics(def).params.len();
        let fresh = std::iter::repeat_with(|| self.table.fresh());
        collect_args(outer.iter().copied().chain(fresh).take(count))
    }

    fn remember(&mut self, memo: Memo, ty: Ty) {
        if self.memos.insert(memo, ty).is_none() {
            self.memo_log.push(memo);
        }
    }

    /// Runs `trial` with an empty list of obligations, and then undoes all that it did.
    pub fn probe<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        let (snapshot, memos) = (self.table.snapshot(), self.memo_log.len());
        let ready = std::mem::take(&mut self.ready);
        let result = trial(self);
        self.ready = ready;
        self.table.roll_back(snapshot);
        self.memo_log
            .drain(memos..)
            .for_each(|memo| _ = self.memos.remove(&memo));
        result
    }
}
