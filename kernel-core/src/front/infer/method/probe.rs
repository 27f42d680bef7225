//! Probing: finding the item that a method call or an associated path means.
//!
//! This mirrors `rustc_hir_typeck::method::probe`, and implements phases 1 to 3 of the [parent
//! module](super). Probing binds no inference variable: every attempt to match a candidate is
//! rolled back.

use rustc_hash::FxHashSet;

use super::*;
use crate::Edition;
use crate::front::names::{Namespace, TraitInScope};
use crate::front::types::{Mutability, Predicate, TraitRef};

/// The kind of expression that is being resolved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// `receiver.name(..)`, where the type of a candidate's `self` parameter must match.
    MethodCall,
    /// `Type::name`, where the `Self` type of a candidate's impl or trait must match.
    Path,
}

/// What is done to a receiver after it has been dereferenced.
#[derive(Clone, Copy)]
pub(super) enum Autoref {
    /// It is passed by value.
    None,
    /// It is borrowed.
    Ref(Mutability),
    /// It is an array, and is borrowed as a slice.
    UnsizedRef(Mutability),
    /// It is a `*mut T`, and is passed as a `*const T`.
    ToConstPtr,
}

/// One way to pass the receiver.
#[derive(Clone, Copy)]
pub(super) struct Adjustment {
    /// How often the receiver is dereferenced, which is an index into the autoderef steps.
    pub autoderefs: usize,
    pub autoref: Autoref,
    /// The type of the receiver afterwards.
    pub ty: Ty,
}

/// Where a candidate comes from. The first two kinds are the inherent candidates.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CandidateKind {
    InherentImpl,
    /// A trait that bounds this type parameter or trait object type. No other `Self` matches.
    WhereClause(Ty),
    /// A trait in scope.
    Extension,
}

/// An item that has the wanted name and is visible.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub def: DefId,
    pub kind: CandidateKind,
    /// Why rustc might not have this candidate in scope, or might find that it does not match.
    pub uncertainty: Option<DeferredError>,
}

/// The result of a successful probe.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub candidate: Candidate,
    /// The index of its adjustment in [`Probe::adjustments`].
    pub adjustment_index: usize,
}

/// Everything that one lookup chooses among.
pub(super) struct Probe<'p> {
    program: &'p Program,
    pub mode: Mode,
    /// Every way to pass the receiver, in the order in which they are tried.
    pub adjustments: Vec<Adjustment>,
    pub inherent: Vec<Candidate>,
    pub extension: Vec<Candidate>,
    /// `IntoIterator::into_iter`, if the call is from before Rust 2021. There it ignores an array
    /// that is passed by value, so that `array.into_iter()` iterates over references.
    ignores_arrays: Option<DefId>,
}

/// Phase 1: lists the adjustments for the autoderef `steps`. A path has only its own type.
fn adjustments(mode: Mode, steps: &[Ty]) -> Vec<Adjustment> {
    let mut all = Vec::new();
    for (autoderefs, &ty) in steps.iter().enumerate() {
        let mut add = |autoref, ty| {
            all.push(Adjustment {
                autoderefs,
                autoref,
                ty,
            })
        };
        add(Autoref::None, ty);
        if mode == Mode::Path {
            break;
        }
        let both = [Mutability::Shared, Mutability::Mut];
        for mutability in both {
            add(Autoref::Ref(mutability), ty.reference(mutability));
        }
        match ty.parts() {
            (Head::Ptr(Mutability::Mut), pointee) => add(
                Autoref::ToConstPtr,
                Ty::new(Head::Ptr(Mutability::Shared), pointee),
            ),
            (Head::Array, args) => {
                let slice = Ty::new(Head::Slice, &args[..1]);
                for mutability in both {
                    add(Autoref::UnsizedRef(mutability), slice.reference(mutability));
                }
            }
            _ => {}
        }
    }
    all
}

impl<'a> FnCtxt<'a> {
    /// Phase 2: assembles the candidates that are called `name` and are visible in `scope`.
    pub(super) fn assemble(
        &mut self,
        mode: Mode,
        steps: &[Ty],
        name: &syn::Ident,
        scope: &Scope,
    ) -> Probe<'a> {
        let program = self.program;
        let is_old = program.files.edition(name.span()) < Edition::E2021;
        let (adjustments, name) = (adjustments(mode, steps), name_of(name));
        let member = |container, kind, uncertainty| {
            let def = program.assoc_item(container, name, Namespace::Value)?;
            // A trait's members are as visible as the trait.
            let is_trait = program.def(container).is_trait();
            let visibility = program
                .def(if is_trait { container } else { def })
                .visibility;
            let candidate = Candidate {
                def,
                kind,
                uncertainty,
            };
            (program.is_visible(visibility, scope.module)).then_some(candidate)
        };

        // Two adjustments lead to a type that is not among the steps, and has methods of its own.
        let converted = adjustments
            .iter()
            .filter_map(|adjustment| match adjustment.autoref {
                Autoref::UnsizedRef(Mutability::Shared) => adjustment.ty.pointee(),
                Autoref::ToConstPtr => Some(adjustment.ty),
                _ => None,
            });
        let mut inherent = Vec::new();
        for ty in steps.iter().copied().chain(converted) {
            if ty.head() == Head::Dyn {
                // The inherent impls of a trait object type are in the crate of its trait.
                program.need_impls_of(&[ty]);
            }
            for &impl_def in program.inherent_impls(ty.head()).iter() {
                inherent.extend(member(impl_def, CandidateKind::InherentImpl, None));
            }
            if matches!(ty.head(), Head::Param(_) | Head::Dyn) {
                for bound in self.traits_bounding(ty) {
                    inherent.extend(member(bound, CandidateKind::WhereClause(ty), None));
                }
            }
        }

        // Inside an impl of a trait, that trait is in scope even if it is not imported.
        let mut extension = Vec::new();
        if let Some(bound) = scope.within_impl.and_then(|def| program.impl_trait(def)) {
            extension.extend(member(bound.def, CandidateKind::Extension, None));
        }
        for &TraitInScope { def, ambiguity } in program.traits_in_scope(scope.module).iter() {
            extension.extend(member(def, CandidateKind::Extension, ambiguity));
        }

        for list in [&mut inherent, &mut extension] {
            let mut seen = FxHashSet::default();
            list.retain(|candidate| seen.insert((candidate.def, candidate.kind)));
        }
        let ignores_arrays = (is_old && mode == Mode::MethodCall)
            .then(|| program.core("iter::IntoIterator::into_iter"));
        Probe {
            program,
            mode,
            adjustments,
            inherent,
            extension,
            ignores_arrays,
        }
    }

    /// The traits that the where-clauses in scope say `ty` implements.
    pub(super) fn traits_bounding(&mut self, ty: Ty) -> impl Iterator<Item = DefId> + use<> {
        let clauses = self.solver.where_clauses_on(ty).into_iter();
        clauses.filter_map(|clause| match clause {
            Predicate::Trait(bound) => Some(bound.def),
            _ => None,
        })
    }
}

impl Probe<'_> {
    /// Phase 3: picks the first match, by adjustment and then inherent before extension.
    ///
    /// If the first match is uncertain, the search goes on. Should anything else match, rustc might
    /// choose either, so the call is refused. Should nothing else match, the uncertain match is
    /// right, because rustc accepts the call. That assumes that no unavailable item matches under
    /// any adjustment, which phase 5 checks.
    pub fn pick(&self, solver: &mut Solver) -> Result<Option<Pick>, DeferredError> {
        let mut tentative: Option<(Pick, DeferredError)> = None;
        for (adjustment_index, &Adjustment { ty, .. }) in self.adjustments.iter().enumerate() {
            for group in [&self.inherent, &self.extension] {
                let Some(candidate) = self.pick_in_group(solver, group, ty)? else {
                    continue;
                };
                let pick = Pick {
                    candidate,
                    adjustment_index,
                };
                match (tentative, candidate.uncertainty) {
                    (None, None) => return Ok(Some(pick)),
                    (None, Some(why)) => tentative = Some((pick, why)),
                    (Some((first, _)), Some(_)) if self.match_together(solver, first, pick) => {}
                    (Some((_, why)), _) => return Err(why),
                }
            }
        }
        Ok(tentative.map(|(pick, _)| pick))
    }

    /// Whether rustc finds that both of two uncertain matches are real, or that neither is. The
    /// later one is then no alternative.
    ///
    /// It is not enough that they are the same item, since a trait's item has an impl for each
    /// `Self` type. But `Iterator::take` matches `&mut I` exactly when it matches `I`.
    fn match_together(&self, solver: &mut Solver, first: Pick, later: Pick) -> bool {
        let def = first.candidate.def;
        let ty = |pick: Pick| self.adjustments[pick.adjustment_index].ty;
        let mut implementor = |pick: Pick| {
            let trait_def = self.program.trait_of_item(def)?;
            let self_ty = self.self_type(solver, pick.candidate, ty(pick))?;
            Some(solver.peel_forwarding_impls(trait_def, self_ty))
        };
        def == later.candidate.def
            && (ty(first) == ty(later)
                || implementor(first).is_some_and(|ty| Some(ty) == implementor(later)))
    }

    /// The `Self` type for which a trait's `candidate` takes the adjusted type `ty`, whether or not
    /// it implements the trait. That is `ty` for `self`, and its referent for `&self`.
    pub fn self_type(&self, solver: &mut Solver, candidate: Candidate, ty: Ty) -> Option<Ty> {
        let ty = solver.table.resolve(ty);
        solver.probe(|solver| {
            let self_ty = self.unify_candidate(solver, candidate, ty)?[0];
            // The answer is a part of `ty`, so that it has no variable that is rolled back.
            let mut parts = [ty].into_iter().chain(ty.referent());
            parts.find(|&part| solver.table.resolve(part) == solver.table.resolve(self_ty))
        })
    }

    /// Returns the candidate of `group` that matches `ty`. It is an error if several do.
    fn pick_in_group(
        &self,
        solver: &mut Solver,
        group: &[Candidate],
        ty: Ty,
    ) -> Result<Option<Candidate>, DeferredError> {
        let consider = |&candidate: &Candidate| self.consider(solver, candidate, ty);
        let mut matching = Vec::from_iter(group.iter().filter_map(consider));
        // rustc accepts the call, so if one match is certain, the uncertain ones are not real.
        if matching.iter().any(|found| found.uncertainty.is_none()) {
            matching.retain(|found| found.uncertainty.is_none());
        }
        match matching[..] {
            [first, _, ..] => Err(first.uncertainty.unwrap_or_else(|| {
                let name = self.program.def(first.def).name;
                DeferredError::invalid(format!("several items called `{name}` apply here"))
            })),
            _ => Ok(matching.pop()),
        }
    }

    /// Returns `candidate` if it matches `ty` and its bounds may hold, with any uncertainty that
    /// arose in deciding that. Nothing is left bound.
    fn consider(&self, solver: &mut Solver, mut candidate: Candidate, ty: Ty) -> Option<Candidate> {
        // The solver sets this when it assumes a bound that it cannot decide.
        solver.uncertainty = None;
        solver.probe(|solver| {
            self.unify_candidate(solver, candidate, ty)?;
            solver.evaluate_pending().then_some(())
        })?;
        // An error type unifies with anything, so a match on `Foo<{error}>` is uncertain, unless
        // the impl covers every `Foo<T>`.
        let error = solver.table.resolve(ty).error();
        let error = error.filter(|_| !self.program.is_in_fully_generic_impl(candidate.def));
        candidate.uncertainty = candidate.uncertainty.or(solver.uncertainty).or(error);
        Some(candidate)
    }

    /// Unifies `candidate` with the adjusted type `ty`, and registers the obligations of its impl
    /// or trait. Returns the generic arguments of that impl or trait.
    pub fn unify_candidate(
        &self,
        solver: &mut Solver,
        candidate: Candidate,
        ty: Ty,
    ) -> Option<Args> {
        let (program, Candidate { def, kind, .. }) = (self.program, candidate);
        let (item, parent) = (program.def(def), program.def(def).parent?);
        let args = match kind {
            CandidateKind::WhereClause(self_ty) => solver.fresh_args(parent, &[self_ty]),
            _ => solver.fresh_args(parent, &[]),
        };
        let is_trait = kind != CandidateKind::InherentImpl;
        let self_ty = match is_trait {
            true => args[0],
            false => solver.normalize(program.type_of(parent).subst(args)),
        };
        let is_ignored = kind == CandidateKind::Extension && self.ignores_arrays == Some(def);
        let matches = match self.mode {
            Mode::Path => solver.table.unify(self_ty, ty),
            Mode::MethodCall if is_ignored && ty.head() == Head::Array => false,
            // The library declares only its name, so `self`, `&self` and `&mut self` all match.
            Mode::MethodCall if matches!(item.kind, DefKind::HostOnlyAssocItem) => {
                (ty.referent().into_iter().chain([ty])).any(|ty| solver.table.unify(self_ty, ty))
            }
            Mode::MethodCall => {
                // A function without a `self` parameter is no method.
                item.signature()?.receiver()?;
                let declared = solver.normalize(program.signature(def).params.first()?.subst(args));
                solver.table.unify(declared, ty)
            }
        };
        if is_trait {
            solver.register(Predicate::Trait(TraitRef { def: parent, args }));
        }
        (matches && (is_trait || solver.register_impl_bounds(parent, args))).then_some(args)
    }
}

impl Program {
    /// Whether `member` is in an inherent impl that covers every instance of its type, such as
    /// `impl<T> Option<T>`.
    fn is_in_fully_generic_impl(&self, member: DefId) -> bool {
        let parent = self.def(member).parent;
        let Some(parent) = parent.filter(|&parent| !self.def(parent).is_trait()) else {
            return false;
        };
        let args = self.type_of(parent).args();
        self.predicates(parent).is_empty()
            && args.len() == self.generics(parent).params.len()
            && args.iter().all(|arg| matches!(arg.head(), Head::Param(_)))
    }
}
