//! Finding methods and associated items, in rustc's order.

use rustc_hash::FxHashSet;

use super::*;
use crate::Edition;
use crate::front::assumptions::TypeAssumption;
use crate::front::intern::Name;
use crate::front::names::{Namespace, TraitInScope};
use crate::front::syntax::hygiene::name_of;
use crate::front::types::{Args, Mutability, Omitted, Predicate, TraitRef, intern_args};

/// What an item must fit.
#[derive(Clone, Copy)]
enum Subject {
    /// The type of its `self` parameter.
    Receiver(Ty),
    /// The type that it belongs to.
    Owner(Ty),
}

/// An item with the wanted name.
#[derive(Clone, Copy)]
struct Candidate {
    def: DefId,
    /// The type parameter or trait object whose bound offers it. It is then a candidate for no other `Self`.
    bounded: Option<Ty>,
    /// Why rustc may not see it as a candidate, or may find that it does not fit.
    doubt: Option<DeferredError>,
    /// Whether it is `into_iter` before Rust 2021, which then takes an array only by reference.
    skips_arrays: bool,
}

impl From<DefId> for Candidate {
    fn from(def: DefId) -> Candidate {
        Candidate {
            def,
            bounded: None,
            doubt: None,
            skips_arrays: false,
        }
    }
}

/// Those of the types' own impls and bounds, then those of the traits in scope.
type Candidates = [Vec<Candidate>; 2];

/// How a receiver is passed once it has been dereferenced.
#[derive(Clone, Copy)]
enum Passing {
    AsItIs,
    Borrowed(Mutability),
    Unsized(Mutability),
    ConstPointer,
}

impl Program {
    /// Whether `member` is of an inherent impl that asks nothing of its type's arguments.
    fn fits_any_arguments(&self, member: DefId) -> bool {
        let Some(parent) = self
            .def(member)
            .parent
            .filter(|&parent| !self.def(parent).is_trait())
        else {
            return false;
        };
        let args = self.type_of(parent).args();
        self.predicates(parent).is_empty()
            && args.len() == self.generics(parent).params.len()
            && args.iter().all(|arg| matches!(arg.head(), Head::Param(_)))
    }
}

impl Checker<'_> {
    fn candidates(&mut self, types: &[Ty], name: Name, scope: &Scope) -> Candidates {
        let program = self.program;
        let member = |owner| {
            let def = program.assoc_item(owner, name, Namespace::Value)?;
            let is_trait = program.def(owner).is_trait();
            let visibility = program.def(if is_trait { owner } else { def }).visibility;
            (program.is_visible(visibility, scope.module)).then(|| Candidate::from(def))
        };
        let mut own = Vec::new();
        for &ty in types {
            if ty.head() == Head::Dyn {
                // Its inherent impls are in the crate of its trait.
                program.need_impls_of(&[ty]);
            }
            let impls = program.inherent_impls(ty.head());
            own.extend(impls.iter().filter_map(|&item| member(item)));
            if matches!(ty.head(), Head::Param(_) | Head::Dyn) {
                let members = self.promised_traits(ty).filter_map(member);
                let bounded = Some(ty);
                own.extend(members.map(|member| Candidate { bounded, ..member }));
            }
        }
        let implemented = scope.within_impl.and_then(|item| program.impl_trait(item));
        let mut traits = Vec::from_iter(implemented.and_then(|bound| member(bound.def)));
        for &TraitInScope {
            def,
            ambiguity: doubt,
        } in program.traits_in_scope(scope.module).iter()
        {
            traits.extend(member(def).map(|member| Candidate { doubt, ..member }));
        }
        [own, traits].map(|mut list| {
            let mut seen = FxHashSet::default();
            list.retain(|candidate| seen.insert((candidate.def, candidate.bounded)));
            list
        })
    }

    /// The traits that the bounds in scope promise of `ty`.
    pub(super) fn promised_traits(&mut self, ty: Ty) -> impl Iterator<Item = DefId> + use<> {
        let promises = self.solver.promises(ty).into_iter();
        promises.filter_map(|promise| match promise {
            Predicate::Trait(bound) => Some(bound.def),
            _ => None,
        })
    }

    /// Ties a candidate to `subject`, and gives the generic arguments of its impl or trait.
    fn fit(
        solver: &mut Solver,
        program: &Program,
        candidate: Candidate,
        subject: Subject,
    ) -> Option<Args> {
        let def = candidate.def;
        let (item, parent) = (program.def(def), program.def(def).parent?);
        let args = solver.fresh_args(parent, candidate.bounded.as_slice());
        let is_trait = program.def(parent).is_trait();
        let owner = if is_trait {
            args[0]
        } else {
            solver.normalize(program.type_of(parent).subst(args))
        };
        let fits = match subject {
            Subject::Owner(ty) => solver.table.unify(owner, ty),
            Subject::Receiver(ty) if candidate.skips_arrays && ty.head() == Head::Array => false,
            // Its `self` is not declared, so any way of taking it counts.
            Subject::Receiver(ty) if matches!(item.kind, DefKind::HostOnlyAssocItem) => {
                let behind = ty.pointee().filter(|_| matches!(ty.head(), Head::Ref(_)));
                behind
                    .into_iter()
                    .chain([ty])
                    .any(|ty| solver.table.unify(owner, ty))
            }
            Subject::Receiver(ty) => {
                item.signature()?.receiver()?;
                let declared = solver.normalize(program.signature(def).params.first()?.subst(args));
                solver.table.unify(declared, ty)
            }
        };
        if is_trait {
            solver.require(Predicate::Trait(TraitRef { def: parent, args }));
        }
        (fits && (is_trait || solver.admits(parent, args))).then_some(args)
    }

    /// The one candidate of `list` that fits, if any does.
    fn only_fit(
        &mut self,
        list: &[Candidate],
        subject: Subject,
    ) -> Result<Option<Candidate>, DeferredError> {
        let (program, solver) = (self.program, &mut self.solver);
        let try_it = |&candidate: &Candidate| {
            solver.guessed = None;
            let fits = solver
                .probe(|s| Self::fit(s, program, candidate, subject).is_some() && s.may_hold());
            let (Subject::Receiver(ty) | Subject::Owner(ty)) = subject;
            // Any bound or type would seem to fit an argument that is not known.
            let unknown = (solver.table.resolve(ty).error())
                .filter(|_| fits && !program.fits_any_arguments(candidate.def));
            let doubt = candidate.doubt.or(solver.guessed).or(unknown);
            fits.then_some(Candidate { doubt, ..candidate })
        };
        let mut fitting = Vec::from_iter(list.iter().filter_map(try_it));
        // rustc accepts the call, so it sees no rival to one that is certain.
        if fitting.iter().any(|candidate| candidate.doubt.is_none()) {
            fitting.retain(|candidate| candidate.doubt.is_none());
        }
        match fitting[..] {
            [first, _, ..] => Err(first.doubt.unwrap_or_else(|| {
                let name = program.def(first.def).name;
                DeferredError::invalid(format!("several items called `{name}` apply here"))
            })),
            _ => Ok(fitting.pop()),
        }
    }

    /// The first of `subjects` that a candidate fits, and that candidate. One that is in doubt is
    /// harmless if nothing else could take its place.
    fn pick(
        &mut self,
        candidates: &Candidates,
        subjects: impl Iterator<Item = Subject>,
    ) -> Result<Option<(usize, Candidate)>, DeferredError> {
        let mut doubted: Option<(usize, Candidate)> = None;
        for (at, subject) in subjects.enumerate() {
            for list in candidates {
                let Some(found) = self.only_fit(list, subject)? else {
                    continue;
                };
                match doubted.and_then(|(_, first)| Some((first.def, first.doubt?))) {
                    None if found.doubt.is_none() => return Ok(Some((at, found))),
                    None => doubted = Some((at, found)),
                    Some((def, _)) if def == found.def && found.doubt.is_some() => {}
                    Some((_, doubt)) => return Err(doubt),
                }
            }
        }
        Ok(doubted)
    }

    /// Whether a candidate comes before those of the traits in scope.
    fn is_inherent(&self, candidate: Candidate) -> bool {
        candidate.bounded.is_some() || self.program.declaring_trait(candidate.def).is_none()
    }

    /// Notes that no macro which cannot be expanded gives one of `owners` an item that comes before `found`.
    fn assume_no_rival(&mut self, found: Candidate, [own, traits]: &Candidates, owners: &[Ty]) {
        let program = self.program;
        for &ty in owners
            .iter()
            .filter(|&&ty| program.unexpanded_macro_of(ty).is_some())
        {
            let ty = self.solver.table.resolve(ty);
            let is_its_own = |item: &Candidate| {
                let owner = program
                    .def(item.def)
                    .parent
                    .filter(|_| item.bounded.is_none());
                owner.is_some_and(|owner| program.type_of(owner).head() == ty.head())
            };
            if !own.iter().any(is_its_own) {
                program.assume(ty, TypeAssumption::NoAssocItem(program.def(found.def).name));
            }
            let rivals = traits.iter().filter(|rival| rival.def != found.def);
            for of in rivals.filter_map(|rival| program.declaring_trait(rival.def)) {
                let is_concrete = !ty.has_var() && !ty.has_param();
                if program.generics(of).params.len() == 1
                    && !(is_concrete && program.implements(ty, of))
                {
                    program.assume(ty, TypeAssumption::NoImpl(of));
                }
            }
        }
    }

    /// Commits to a candidate, and gives all its generic arguments.
    fn adopt(
        &mut self,
        candidate: Candidate,
        subject: Subject,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<Args, DeferredError> {
        let (program, def) = (self.program, candidate.def);
        let item = program.def(def);
        if matches!(item.kind, DefKind::HostOnlyAssocItem) {
            let name = match subject {
                Subject::Receiver(_) => item.name.to_string(),
                Subject::Owner(ty) => format!("{}::{}", program.show(ty), item.name),
            };
            return Err(DeferredError::host_only(format!(
                "std's `{name}` has no device version"
            )));
        }
        let outer = Self::fit(&mut self.solver, program, candidate, subject)
            .ok_or_else(|| self.undecided())?;
        Ok(self.instantiate(def, outer, Some((segment, scope))))
    }

    /// The generic arguments of a use of `def`, whose bounds are then required.
    pub(super) fn instantiate(
        &mut self,
        def: DefId,
        outer: &[Ty],
        written: Option<(&syn::PathSegment, &Scope)>,
    ) -> Args {
        let args = match written {
            Some((segment, scope)) => self.lowering(scope, |l| {
                l.args(def, outer, &segment.arguments, Omitted::Inferred)
            }),
            None => self.solver.fresh_args(def, outer),
        };
        let args = intern_args(
            &args
                .iter()
                .map(|&ty| self.solver.normalize(ty))
                .collect::<Vec<_>>(),
        );
        self.solver.require_bounds(def, args);
        args
    }

    fn not_found(&mut self, what: &str, name: Name, types: &[Ty]) -> DeferredError {
        let foreign = types
            .iter()
            .flat_map(|&ty| self.solver.promises(ty))
            .find_map(|promise| match promise {
                Predicate::Foreign(_, error) => Some(error),
                _ => None,
            });
        let ty = self.solver.table.resolve(types[0]);
        let own = || {
            let message = format!(
                "`{}` has no {what} `{name}` on a device",
                self.program.show(ty)
            );
            self.program.not_implemented(message, types)
        };
        foreign.or(ty.error()).unwrap_or_else(own)
    }

    /// `ty::name`, for a function or constant.
    pub(super) fn associated_item(
        &mut self,
        ty: Ty,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<(DefId, Args), DeferredError> {
        let name = name_of(&segment.ident);
        self.program.host_only(ty).map_or(Ok(()), Err)?;
        let candidates = self.candidates(&[ty], name, scope);
        let Some((_, found)) = self.pick(&candidates, [Subject::Owner(ty)].into_iter())? else {
            return Err(self.not_found("item", name, &[ty]));
        };
        let item = (
            found.def,
            self.adopt(found, Subject::Owner(ty), segment, scope)?,
        );
        if !self.is_inherent(found) {
            self.assume_no_rival(found, &candidates, &[ty]);
            self.refuse_if_std_gained(item, &[ty], scope)?;
        }
        Ok(item)
    }

    /// The ways to pass a receiver of type `ty`, in order, and the type that each gives.
    fn passings(ty: Ty) -> Vec<(Passing, Ty)> {
        let both = [Mutability::Shared, Mutability::Mut];
        let mut ways = vec![(Passing::AsItIs, ty)];
        ways.extend(both.map(|m| (Passing::Borrowed(m), ty.reference(m))));
        match ty.parts() {
            (Head::Ptr(Mutability::Mut), args) => ways.push((
                Passing::ConstPointer,
                Ty::new(Head::Ptr(Mutability::Shared), args),
            )),
            (Head::Array, args) => ways.extend(both.map(|m| {
                (
                    Passing::Unsized(m),
                    Ty::new(Head::Slice, &args[..1]).reference(m),
                )
            })),
            _ => {}
        }
        ways
    }

    /// The method, as a function type, and the receiver as it is passed.
    fn find_method(
        &mut self,
        receiver: ExprId,
        method: &Ast<syn::PathSegment>,
    ) -> Result<(Ty, ExprId), DeferredError> {
        let name = name_of(&method.syntax.ident);
        let mut steps = vec![self.decided(self.ty(receiver))?];
        while let Some(next) = self.next_step(&steps) {
            steps.push(self.decided(next)?);
        }
        let ways_at = |(at, &ty)| {
            (Self::passings(ty).into_iter()).map(move |(passing, ty)| (at, passing, ty))
        };
        let ways: Vec<(usize, Passing, Ty)> = steps.iter().enumerate().flat_map(ways_at).collect();
        let extra = ways.iter().filter_map(|&(_, passing, ty)| match passing {
            Passing::Unsized(Mutability::Shared) => ty.pointee(),
            Passing::ConstPointer => Some(ty),
            _ => None,
        });
        let types: Vec<_> = steps.iter().copied().chain(extra).collect();
        let mut candidates = self.candidates(&types, name, &method.scope);
        if self.program.files.edition(method.syntax.ident.span()) < Edition::E2021 {
            let into_iter = self.program.core("iter::IntoIterator::into_iter");
            (candidates[1].iter_mut())
                .for_each(|found| found.skips_arrays = found.def == into_iter);
        }
        let subjects = ways.iter().map(|way| Subject::Receiver(way.2));
        let Some((way, found)) = self.pick(&candidates, subjects)? else {
            return Err(self.not_found("method", name, &steps));
        };
        let (at, passing, ty) = ways[way];
        let args = self.adopt(found, Subject::Receiver(ty), &method.syntax, &method.scope)?;

        // The `Self` of each method that would have come first.
        let earlier = &ways[..way + usize::from(!self.is_inherent(found))];
        let owners = earlier.iter().flat_map(|&(_, _, ty)| {
            let referent = ty.pointee().filter(|_| matches!(ty.head(), Head::Ref(_)));
            referent.into_iter().chain([ty])
        });
        let owners = Vec::from_iter(owners);
        self.assume_no_rival(found, &candidates, &owners);
        self.refuse_if_std_gained((found.def, args), &owners, &method.scope)?;
        let receivers = ways[..way].iter().map(|way| way.2);
        self.refuse_if_unreadable_trait_wins(name, receivers, &method.scope)?;

        let place = self.apply_steps(receiver, &steps[..=at]);
        let receiver = match passing {
            Passing::Borrowed(mutability) | Passing::Unsized(mutability) => {
                self.borrowed(mutability, place)
            }
            Passing::AsItIs | Passing::ConstPointer => place,
        };
        self.coerce(receiver, ty);
        Ok((Ty::new(Head::FnItem(found.def), args), receiver))
    }

    pub(super) fn method_call(
        &mut self,
        method: &Ast<syn::PathSegment>,
        args: &[hir::ExprId],
        expect: Expect,
        pos: Pos,
    ) -> ExprId {
        let receiver = self.plain(args[0]);
        let found = self
            .find_method(receiver, method)
            .and_then(|(function, receiver)| {
                Ok((
                    function,
                    receiver,
                    self.solver
                        .callable(function)
                        .ok_or_else(|| self.undecided())?,
                ))
            });
        match found {
            Ok((function, receiver, signature)) => {
                let rest = self.arguments(
                    &args[1..],
                    &signature.params[1..],
                    signature.result,
                    expect,
                    pos,
                );
                self.add(
                    ExprKind::Call(function, [vec![receiver], rest].concat()),
                    signature.result,
                    pos,
                )
            }
            Err(error) => {
                let operands = [vec![receiver], self.all_plain(&args[1..])].concat();
                self.error(error, operands, pos)
            }
        }
    }
}
