//! Selection: choosing the one candidate that proves a trait obligation.
//!
//! This mirrors `rustc_trait_selection::traits::select`. Candidates are tried in three groups, and
//! a later group is looked at only if the earlier ones are empty:
//!
//! 1. Where-clauses in scope that unify with the obligation. As in rustc, they hide any impls.
//! 2. Built-in impls: the `Fn` traits, `Copy` and `Clone`, for closures, functions and tuples.
//! 3. Impls whose header could match, by a quick comparison of heads. If just one is left, it is
//!    selected even if its own bounds fail later. If several are, they are winnowed: each is
//!    unified and has its bounds evaluated inside a probe.
//!
//! If more than one candidate survives, the obligation is ambiguous and waits for more type
//! information. For example, `u64: From<?X>` matches many impls and stalls. Once `?X` is `u8`, one
//! impl is left. In contrast, `[u8; 4]: IntoIterator` has a single candidate at once, and
//! confirming that binds its `T` and `N`.

use super::Solver;
use super::fulfill::Progress;
use crate::front::error::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Signature, TraitRef, Ty, VarKind};

/// A way to prove that a trait is implemented.
#[derive(Clone, Copy)]
pub(super) enum Candidate {
    /// A where-clause in scope, or a bound of the alias or trait object type itself.
    WhereClause(TraitRef),
    Impl(DefId),
    /// The built-in impl of an `Fn` trait for a closure or function with this signature.
    FnTrait(Signature),
    /// The built-in impl of `Copy`, `Clone` or `TrivialClone`.
    BuiltinCopy,
}

pub(super) enum Selection {
    One(Candidate),
    Ambiguous,
    None,
    /// The answer depends on an error type, or on lifetimes.
    Error(DeferredError),
}

/// Whether an impl's `pattern` could match `ty`. This is rustc's fast reject, and binds nothing.
fn could_match(pattern: Ty, ty: Ty) -> bool {
    match (pattern.head(), ty.head()) {
        (Head::Error(_), _) => ty.is_ty_var(),
        (Head::Param(_) | Head::Projection(_) | Head::Unevaluated(_), _) => true,
        (_, Head::Var(_, VarKind::Any) | Head::Error(_)) => true,
        (_, Head::Var(_, VarKind::Int)) => pattern.is_integer(),
        (_, Head::Var(_, VarKind::Float)) => pattern.is_float(),
        (a, b) => a == b && could_match_all(pattern.args(), ty.args()),
    }
}

fn could_match_all(patterns: Args, types: Args) -> bool {
    patterns.len() == types.len()
        && (patterns.iter().zip(types)).all(|(&pattern, &ty)| could_match(pattern, ty))
}

/// Whether `types` are `general` with some of its variables filled in.
fn is_substitution_of(types: Args, general: Args) -> bool {
    let fits = |(ty, general): (&Ty, &Ty)| match general.head() {
        Head::Var(..) => true,
        head => ty.head() == head && is_substitution_of(ty.args(), general.args()),
    };
    types == general || types.len() == general.len() && types.iter().zip(general).all(fits)
}

impl Program {
    pub fn is_fn_trait(&self, def: DefId) -> bool {
        self.def(def).krate.is_library()
            && ["ops::Fn", "ops::FnMut", "ops::FnOnce"]
                .iter()
                .any(|path| self.core(path) == def)
    }

    /// The trait that declares `member`, with the leading part of `args` that belongs to it.
    pub fn trait_ref_of(&self, member: DefId, args: Args) -> TraitRef {
        let parent_count = self.generics(member).parent_count.min(args.len());
        TraitRef {
            def: self.def(member).parent.unwrap_or(member),
            args: &args[..parent_count],
        }
    }

    pub fn missing_impl(&self, bound: TraitRef) -> DeferredError {
        let (ty, name) = (self.show(bound.args[0]), self.def(bound.def).name);
        let args: Vec<_> = bound.args[1..].iter().map(|&arg| self.show(arg)).collect();
        let args = match args.is_empty() {
            true => String::new(),
            false => format!("<{}>", args.join(", ")),
        };
        let in_args = bound.args.iter().find_map(|arg| arg.error());
        in_args.unwrap_or_else(|| {
            let message =
                format!("the kernel compiler cannot see an impl of `{name}{args}` for `{ty}`");
            self.not_implemented(message, bound.args)
        })
    }
}

impl Solver<'_> {
    /// The signature of a closure, function or function pointer type.
    pub fn fn_signature(&mut self, ty: Ty) -> Option<Signature> {
        let signature = match ty.head() {
            Head::Closure(owner, index) if Some(owner) == self.owner => {
                return Some(self.closures.get(index as usize)?.signature);
            }
            Head::Closure(owner, index) => {
                self.program.thir(owner).ok()?.closures[index as usize].signature
            }
            Head::FnItem(def) => self.program.signature(def),
            Head::FnPtr => return Signature::of_pointer(self.table.resolve(ty)),
            _ => return None,
        };
        Some(signature.map(|part| self.normalize(part.subst(ty.args()))))
    }

    fn builtin_candidate(&mut self, bound: TraitRef) -> Option<Selection> {
        let (program, ty) = (self.program, bound.args[0]);
        let (Head::Closure(..) | Head::FnItem(_) | Head::FnPtr | Head::Tuple) = ty.head() else {
            return None;
        };
        if program.is_fn_trait(bound.def) {
            return Some(Selection::One(Candidate::FnTrait(self.fn_signature(ty)?)));
        }
        let is_copy = bound.def == program.core("marker::Copy");
        let holds = match ty.head() {
            Head::FnPtr => return None,
            Head::Closure(owner, index) if is_copy && Some(owner) == self.owner => {
                self.closures[index as usize].is_copy
            }
            _ if bound.def == program.core("clone::TrivialClone") => true,
            Head::Tuple if !is_copy => return None,
            _ if is_copy || bound.def == program.core("clone::Clone") => true,
            _ => return None,
        };
        Some(match holds {
            true => Selection::One(Candidate::BuiltinCopy),
            false => Selection::None,
        })
    }

    /// Strips from `ty` each reference that implements the trait `def` exactly when its referent
    /// does, by an impl such as `impl<I: Iterator> Iterator for &mut I`.
    pub fn peel_forwarding_impls(&mut self, def: DefId, ty: Ty) -> Ty {
        let (program, bound) = (self.program, |ty| TraitRef::new(def, &[ty]));
        if let Some(referent) = ty.referent()
            && program.generics(def).params.len() == 1
            && let Selection::One(Candidate::Impl(impl_def)) = self.select(bound(ty))
            && let Some(param) = program.type_of(impl_def).referent()
            && program.predicates(impl_def)[..] == [Predicate::Trait(bound(param))]
        {
            return self.peel_forwarding_impls(def, referent);
        }
        ty
    }

    pub(super) fn select(&mut self, bound: TraitRef) -> Selection {
        let ty = bound.args[0];
        match ty.head() {
            Head::Var(_, VarKind::Any) => return Selection::Ambiguous,
            Head::Error(error) => return Selection::Error(error),
            _ => {}
        }
        let mut clauses = Vec::new();
        for clause in self.where_clauses_on(ty) {
            if let Predicate::Trait(clause) = clause
                && clause.def == bound.def
                && !clauses.contains(&clause)
                && self.probe(|this| this.match_where_clause(clause.args, bound.args))
            {
                clauses.push(clause);
            }
        }
        // A global where-clause, such as `u32: From<u8>`, does not hide impls.
        let is_local = |ty: &Ty| ty.has_param() || ty.has_alias();
        clauses.retain(|clause| ty.head() == Head::Dyn || clause.args.iter().any(is_local));
        match clauses[..] {
            [] => {}
            [clause] => return Selection::One(Candidate::WhereClause(clause)),
            [clause, ..] if !bound.args.iter().any(|ty| ty.has_var()) => {
                return Selection::One(Candidate::WhereClause(clause));
            }
            _ => return Selection::Ambiguous,
        }
        self.builtin_candidate(bound)
            .unwrap_or_else(|| self.select_impl(bound))
    }

    /// Selects among impls. They are read on demand, so if an argument is not known yet, a unique
    /// answer must be checked against the impls for all the types that it could become.
    fn select_impl(&mut self, bound: TraitRef) -> Selection {
        let impls = self.program.trait_impls(bound.def, bound.args);
        let selection = self.winnow(&impls, bound);
        let is_undecided = |ty: &Ty| ty.has_var() || ty.error().is_some();
        if matches!(selection, Selection::Ambiguous) || !bound.args.iter().any(is_undecided) {
            return selection;
        }
        match self.program.all_trait_impls(bound.def, bound.args) {
            all if all.len() == impls.len() => selection,
            all => self.winnow(&all, bound),
        }
    }

    /// Whether rustc knew of the impl `def` when it checked the body. It did not if that is in a
    /// crate which depends on the body's.
    fn is_visible(&self, def: DefId, bound: TraitRef) -> bool {
        let program = self.program;
        let krate = program.def(def).krate;
        self.owner.is_none_or(|owner| {
            program.depends_on(program.def(owner).krate, krate)
                || program.def(bound.def).krate == krate
                || program.defines_part_of(krate, bound.args)
        })
    }

    /// Narrows `impls` down to the one that applies, if there is just one.
    fn winnow(&mut self, impls: &[DefId], bound: TraitRef) -> Selection {
        let program = self.program;
        let mut impls = impls.to_vec();
        impls.retain(|&def| {
            let header = program.impl_trait(def);
            header.is_some_and(|header| could_match_all(header.args, bound.args))
                && self.is_visible(def, bound)
        });
        if let [def] = impls[..] {
            return Selection::One(Candidate::Impl(def));
        }
        // Confirming an impl evaluates its bounds a second time. Without the cache, each level of a
        // nested type would therefore double the time.
        let key = self.cache_key(bound);
        let unique = |def: Option<DefId>| {
            def.map_or(Selection::None, |def| Selection::One(Candidate::Impl(def)))
        };
        if let Some(&def) = key.and_then(|key| self.winnowed.get(&key)) {
            return unique(def);
        }
        // As in rustc, an obligation that repeats an enclosing one is ambiguous. `&?T: Add` could
        // otherwise lead to `&?U: Add` through each of several impls, without end.
        let has_var = bound.args.iter().any(|ty| ty.has_var());
        let repeats = |outer: &TraitRef| match has_var {
            true => outer.def == bound.def && is_substitution_of(bound.args, outer.args),
            false => *outer == bound,
        };
        if self.evaluating.iter().any(repeats) {
            return Selection::Ambiguous;
        }
        self.evaluating.push(bound);
        let applies = |&def: &DefId| {
            self.probe(|this| this.match_impl(def, bound).is_some() && this.evaluate_pending())
        };
        let applying = Vec::from_iter(impls.into_iter().filter(applies).take(2));
        self.evaluating.pop();
        let is_stand_in = |def: DefId| program.def(def).has_library_attr("stand_in");
        let in_args = bound.args.iter().find_map(|ty| ty.error());
        match applying[..] {
            // What is assumed of the enclosing obligations only lets more impls apply. So this
            // result holds in any context, unlike those below.
            [] | [_] => {
                let def = applying.first().copied();
                self.winnowed.extend(key.map(|key| (key, def)));
                unique(def)
            }
            _ if let Some(overflow) = self.overflow => Selection::Error(overflow),
            // A `#[stand_in]` impl is a blanket approximation, so it yields to a real one.
            [a, b] if is_stand_in(a) != is_stand_in(b) && !bound.args[0].has_var() => {
                Selection::One(Candidate::Impl(if is_stand_in(a) { b } else { a }))
            }
            _ if has_var => in_args.map_or(Selection::Ambiguous, Selection::Error),
            _ => {
                // Two impls for the same concrete types can differ only in lifetimes.
                let binder = (bound.args.iter()).find(|&&ty| program.may_bind_lifetimes(ty));
                let error = in_args.or(binder.map(|&ty| self.lifetime_error(ty)));
                error.map_or(Selection::Ambiguous, Selection::Error)
            }
        }
    }

    /// The key of `bound` in the cache of winnowing, if all its types are known.
    ///
    /// A probe may bind variables in the signature of a closure of the body being checked, so the
    /// key has that signature among the closure's arguments.
    fn cache_key(&self, bound: TraitRef) -> Option<TraitRef> {
        let mut has_further_closure = false;
        let mut add_signature = |part: Ty| match part.head() {
            Head::Closure(owner, index)
                if Some(owner) == self.owner
                    && let Some(closure) = self.closures.get(index as usize) =>
            {
                let Signature { params, result } =
                    closure.signature.map(|ty| self.table.resolve(ty));
                has_further_closure |=
                    result.has_closure() || params.iter().any(|ty| ty.has_closure());
                Ty::new(part.head(), &[part.args(), params, &[result]].concat())
            }
            _ => part,
        };
        let key = bound.map(|ty| ty.rewrite(Ty::has_closure, &mut add_signature));
        let is_known = |ty: &Ty| !ty.has_var() && ty.error().is_none();
        (!has_further_closure && key.args.iter().all(is_known)).then_some(key)
    }

    /// Selects a candidate for `bound`, and confirms it.
    pub(super) fn prove(&mut self, bound: TraitRef) -> Progress {
        match self.select(bound) {
            Selection::One(candidate) => self
                .confirm(candidate, bound)
                .map_or(Progress::Failed, |_| Progress::Done),
            Selection::Ambiguous => Progress::Stalled,
            Selection::None => Progress::Failed,
            Selection::Error(error) => {
                self.taint_predicate(Predicate::Trait(bound), error);
                Progress::Done
            }
        }
    }
}
