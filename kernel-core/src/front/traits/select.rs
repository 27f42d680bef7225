//! Choosing why a trait is implemented.

use super::Solver;
use super::solver::Progress;
use crate::front::intern::DeferredError;
use crate::front::names::DefId;
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Signature, TraitRef, Ty, VarKind, intern_args};

/// Why a trait is implemented.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A bound in scope says so, or the trait object type itself.
    Bound(TraitRef),
    Impl(DefId),
    /// It is one of the `Fn` traits, for a closure or function.
    Callable(Signature),
    /// It is `Copy`, `Clone` or `TrivialClone`, for a type whose impl is built in.
    Copies,
}

pub(super) enum Selection {
    One(Source),
    Ambiguous,
    None,
    /// The implementing type is unknown.
    Unknown(DeferredError),
}

/// A quick test of whether an impl's `pattern` could match `ty`.
fn could_match(pattern: Ty, ty: Ty) -> bool {
    match (pattern.head(), ty.head()) {
        (Head::Unknown(_), _) => ty.is_open(),
        (Head::Param(_) | Head::Assoc(_) | Head::Unevaluated(_), _) => true,
        (_, Head::Var(_, VarKind::Any) | Head::Unknown(_)) => true,
        (_, Head::Var(_, VarKind::Int)) => pattern.is_integer(),
        (_, Head::Var(_, VarKind::Float)) => pattern.is_float(),
        (a, b) => a == b && could_match_all(pattern.args(), ty.args()),
    }
}

fn could_match_all(patterns: Args, types: Args) -> bool {
    patterns.len() == types.len()
        && patterns
            .iter()
            .zip(types)
            .all(|(&pattern, &ty)| could_match(pattern, ty))
}

/// Whether `types` are `general` with some of its variables filled in.
fn is_instance(types: Args, general: Args) -> bool {
    let fits = |(ty, general): (&Ty, &Ty)| match general.head() {
        Head::Var(..) => true,
        head => ty.head() == head && is_instance(ty.args(), general.args()),
    };
    types == general || types.len() == general.len() && types.iter().zip(general).all(fits)
}

/// [`Ty::any_part`] for a small type, without its cost of rebuilding the type.
fn has_part(ty: Ty, test: &impl Fn(Ty) -> bool) -> bool {
    test(ty) || ty.args().iter().any(|&arg| has_part(arg, test))
}

impl Program {
    pub fn is_call_trait(&self, def: DefId) -> bool {
        self.def(def).krate.is_library()
            && ["ops::Fn", "ops::FnMut", "ops::FnOnce"]
                .iter()
                .any(|path| self.core(path) == def)
    }

    /// The trait that declares `member`, with its share of the member's arguments.
    pub fn trait_ref_of(&self, member: DefId, args: Args) -> TraitRef {
        let inherited = self.generics(member).inherited.min(args.len());
        TraitRef {
            def: self.def(member).parent.unwrap_or(member),
            args: &args[..inherited],
        }
    }

    pub fn missing_impl(&self, bound: TraitRef) -> DeferredError {
        let (ty, name) = (self.show(bound.args[0]), self.def(bound.def).name);
        let args: Vec<_> = bound.args[1..].iter().map(|&arg| self.show(arg)).collect();
        let args = if args.is_empty() {
            String::new()
        } else {
            format!("<{}>", args.join(", "))
        };
        let unknown = bound.args.iter().find_map(|arg| arg.error());
        unknown.unwrap_or_else(|| {
            let message =
                format!("the kernel compiler cannot see an impl of `{name}{args}` for `{ty}`");
            self.not_implemented(message, bound.args)
        })
    }
}

impl Solver<'_> {
    /// What is promised of `ty` by the bounds in scope, or by its own if it is an alias or `dyn`.
    pub fn promises(&mut self, ty: Ty) -> Vec<Predicate> {
        let mut promises = self.environment.to_vec();
        if ty.head() == Head::Dyn {
            let ty = self.table.resolve(ty);
            promises.extend_from_slice(&self.program.existential_bounds(ty, ty));
        }
        let mut alias = ty;
        // An outer alias can bound an inner one, as in `impl Iterator<Item: Copy>`.
        while let (Head::Assoc(def) | Head::Opaque(def), args) = alias.parts() {
            let implied = self.program.implied_bounds(def);
            promises.extend(
                self.program
                    .elaborate(implied.iter().map(|bound| bound.subst(args))),
            );
            let Some(&outer) = args
                .first()
                .filter(|_| matches!(alias.head(), Head::Assoc(_)))
            else {
                break;
            };
            alias = outer;
        }
        promises.retain(|promise| {
            promise
                .inputs()
                .first()
                .is_some_and(|&subject| could_promise(subject, ty))
        });
        promises
    }

    /// Unifies `args` with those of a promise, whose first needs no normalising.
    pub(super) fn match_promise(&mut self, promised: Args, args: Args) -> bool {
        let rest: Vec<_> = promised[1..].iter().map(|&ty| self.normalize(ty)).collect();
        self.table
            .unify_all(&[&promised[..1], &rest].concat(), args)
    }

    /// Unifies an impl's header with `bound`, queues its bounds, and gives its generic arguments.
    pub(super) fn match_impl(&mut self, def: DefId, bound: TraitRef) -> Option<Args> {
        let args = self.fresh_args(def, &[]);
        let header = self
            .program
            .impl_trait(def)?
            .map(|ty| self.normalize(ty.subst(args)));
        (self.table.unify_all(header.args, bound.args) && self.admits(def, args)).then_some(args)
    }

    /// Queues an impl's bounds, and says whether its arguments are sized where they must be.
    pub fn admits(&mut self, def: DefId, args: Args) -> bool {
        self.require_bounds(def, args);
        self.guessed = self.lifetime_doubt(def, args).or(self.guessed);
        let generics = self.program.generics(def);
        let is_library = self.program.def(def).krate.is_library();
        (generics.params.iter().zip(args)).all(|(param, &arg)| match is_library {
            _ if param.may_be_unsized => true,
            true => !self.program.is_unsized(self.table.shallow(arg)),
            false => self.may_be_sized(arg),
        })
    }

    /// Why the impl `def` may not apply though its header matches. Lifetimes are ignored here, but
    /// an impl for `fn(T)` or `fn(&'static u8)` is none for the higher-ranked `fn(&u8)`.
    fn lifetime_doubt(&self, def: DefId, args: Args) -> Option<DeferredError> {
        let program = self.program;
        if program.def(def).krate.is_library() {
            return None;
        }
        let may_differ = |part: Ty| {
            part.is_binder() && program.may_bind_lifetimes(self.table.resolve(part.subst(args)))
        };
        let own = [program.type_of(def)];
        let header = program.impl_trait(def).map_or(&own[..], |bound| bound.args);
        let ty = header.iter().find(|ty| has_part(**ty, &may_differ))?;
        Some(self.lifetime_error(ty.subst(args)))
    }

    fn lifetime_error(&self, ty: Ty) -> DeferredError {
        let ty = self.program.show(self.table.resolve(ty));
        DeferredError::device(
            format!(
                "which impl applies to `{ty}` depends on lifetimes, which the kernel compiler ignores"
            ),
            "name the trait, as in `Trait::method(value)`, or put the value in a struct of its own",
        )
    }

    /// The signature of a closure, function or function pointer type.
    pub fn callable(&mut self, ty: Ty) -> Option<Signature> {
        let signature = match ty.head() {
            Head::Closure(owner, index) if Some(owner) == self.owner => {
                return self
                    .closures
                    .get(index as usize)
                    .map(|closure| closure.signature);
            }
            Head::Closure(owner, index) => {
                self.program.body(owner).ok()?.closures[index as usize].signature
            }
            Head::FnItem(def) => self.program.signature(def),
            Head::FnPtr => return Signature::of_pointer(self.table.resolve(ty)),
            _ => return None,
        };
        Some(signature.map(|part| self.normalize(part.subst(ty.args()))))
    }

    fn built_in(&mut self, bound: TraitRef) -> Option<Selection> {
        let (program, ty) = (self.program, bound.args[0]);
        if !matches!(
            ty.head(),
            Head::Closure(..) | Head::FnItem(_) | Head::FnPtr | Head::Tuple
        ) {
            return None;
        }
        if program.is_call_trait(bound.def) {
            return self
                .callable(ty)
                .map(|signature| Selection::One(Source::Callable(signature)));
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
        Some(if holds {
            Selection::One(Source::Copies)
        } else {
            Selection::None
        })
    }

    pub(super) fn select(&mut self, bound: TraitRef) -> Selection {
        let ty = bound.args[0];
        match ty.head() {
            Head::Var(_, VarKind::Any) => return Selection::Ambiguous,
            Head::Unknown(error) => return Selection::Unknown(error),
            _ => {}
        }
        let mut promised = Vec::new();
        for promise in self.promises(ty) {
            if let Predicate::Trait(promise) = promise
                && promise.def == bound.def
                && !promised.contains(&promise)
                && self.probe(|this| this.match_promise(promise.args, bound.args))
            {
                promised.push(promise);
            }
        }
        // A bound that mentions no parameter, such as `u32: From<u8>`, hides no impl.
        promised.retain(|promise| {
            ty.head() == Head::Dyn
                || promise
                    .args
                    .iter()
                    .any(|ty| ty.has_param() || ty.has_alias())
        });
        match promised[..] {
            [] => {}
            [promise] => return Selection::One(Source::Bound(promise)),
            [promise, ..] if !bound.args.iter().any(|ty| ty.has_var()) => {
                return Selection::One(Source::Bound(promise));
            }
            _ => return Selection::Ambiguous,
        }
        self.built_in(bound)
            .unwrap_or_else(|| self.select_impl(bound))
    }

    fn select_impl(&mut self, bound: TraitRef) -> Selection {
        let impls = self.program.trait_impls(bound.def, bound.args);
        let selection = self.select_among(&impls, bound);
        let is_open = |ty: &Ty| ty.has_var() || ty.error().is_some();
        if matches!(selection, Selection::Ambiguous) || !bound.args.iter().any(is_open) {
            return selection;
        }
        match self.program.all_trait_impls(bound.def, bound.args) {
            all if all.len() == impls.len() => selection,
            all => self.select_among(&all, bound),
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

    fn select_among(&mut self, impls: &[DefId], bound: TraitRef) -> Selection {
        let program = self.program;
        let mut impls = impls.to_vec();
        impls.retain(|&def| {
            let header = program.impl_trait(def);
            header.is_some_and(|header| could_match_all(header.args, bound.args))
                && self.is_visible(def, bound)
        });
        if let [def] = impls[..] {
            return Selection::One(Source::Impl(def));
        }
        // As in rustc. `&?T: Add` may lead to `&?U: Add` through each of several impls, without end.
        let repeats =
            |outer: &TraitRef| outer.def == bound.def && is_instance(bound.args, outer.args);
        if bound.args.iter().any(|ty| ty.has_var()) && self.evaluating.iter().any(repeats) {
            return Selection::Ambiguous;
        }
        self.evaluating.push(bound);
        let applies = |&def: &DefId| {
            self.probe(|this| this.match_impl(def, bound).is_some() && this.may_hold())
        };
        let applying = Vec::from_iter(impls.into_iter().filter(applies).take(2));
        self.evaluating.pop();
        let is_stand_in = |def: DefId| program.def(def).has_library_attr("stand_in");
        let unknown = bound.args.iter().find_map(|ty| ty.error());
        match applying[..] {
            [] => Selection::None,
            [def] => Selection::One(Source::Impl(def)),
            [a, b] if is_stand_in(a) != is_stand_in(b) && !bound.args[0].has_var() => {
                Selection::One(Source::Impl(if is_stand_in(a) { b } else { a }))
            }
            _ if bound.args.iter().any(|ty| ty.has_var()) => {
                unknown.map_or(Selection::Ambiguous, Selection::Unknown)
            }
            _ => {
                let binder = bound
                    .args
                    .iter()
                    .find(|&&ty| program.may_bind_lifetimes(ty));
                let error = unknown.or(binder.map(|&ty| self.lifetime_error(ty)));
                error.map_or(Selection::Ambiguous, Selection::Unknown)
            }
        }
    }

    /// Learns what `source` says of `bound`'s types. Gives an impl's generic arguments.
    pub(super) fn confirm(&mut self, source: Source, bound: TraitRef) -> Option<Args> {
        let holds = match source {
            Source::Impl(def) => {
                let args = self.match_impl(def, bound)?;
                let is_stand_in = self.program.def(def).has_library_attr("stand_in");
                return (!is_stand_in || self.check_stand_in(bound)).then_some(args);
            }
            Source::Bound(promise) => self.match_promise(promise.args, bound.args),
            Source::Callable(signature) => self
                .table
                .unify(Ty::new(Head::Tuple, signature.params), bound.args[1]),
            Source::Copies => {
                let (program, ty) = (self.program, bound.args[0]);
                let parts = match ty.head() {
                    Head::Tuple => ty.args().to_vec(),
                    // Only concrete types are asked this, so the captures are known.
                    Head::Closure(..) if bound.def == program.core("clone::TrivialClone") => {
                        let captures = &program.layout(ty).ok()?.variants[0];
                        captures.iter().map(|capture| capture.1).collect()
                    }
                    _ => Vec::new(),
                };
                for part in parts {
                    self.require(Predicate::Trait(TraitRef {
                        def: bound.def,
                        args: intern_args(&[part]),
                    }));
                }
                true
            }
        };
        holds.then_some(&[])
    }

    pub(super) fn prove(&mut self, bound: TraitRef) -> Progress {
        match self.select(bound) {
            Selection::One(source) => self
                .confirm(source, bound)
                .map_or(Progress::Failed, |_| Progress::Done),
            Selection::Ambiguous => Progress::Stalled,
            Selection::None => Progress::Failed,
            Selection::Unknown(error) => {
                self.give_up(Predicate::Trait(bound), error);
                Progress::Done
            }
        }
    }
}

fn could_promise(subject: Ty, ty: Ty) -> bool {
    subject.head() == ty.head() || matches!(ty.head(), Head::Var(..))
}
