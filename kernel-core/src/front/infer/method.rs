//! Finding methods and associated items, in rustc's order.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::*;
use crate::Edition;
use crate::front::intern::Name;
use crate::front::names::{Namespace, TraitInScope, unexpandable};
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
#[derive(Clone, Copy, PartialEq)]
struct Candidate {
    def: DefId,
    /// The type parameter whose bound offers it. It is then a candidate for no other `Self`.
    bounded: Option<Ty>,
    /// Why its trait may not be in scope.
    doubt: Option<Fault>,
}

impl From<DefId> for Candidate {
    fn from(def: DefId) -> Candidate {
        Candidate {
            def,
            bounded: None,
            doubt: None,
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

impl Checker<'_> {
    fn candidates(&mut self, types: &[Ty], name: Name, scope: &Scope) -> Candidates {
        let program = self.program;
        let member = |owner| {
            let def = program.member(owner, name, Namespace::Value)?;
            let is_trait = program.def(owner).is_trait();
            let visibility = program.def(if is_trait { owner } else { def }).visibility;
            (program.is_visible(visibility, scope.module)).then(|| Candidate::from(def))
        };
        let mut own = Vec::new();
        for &ty in types {
            let impls = program.inherent_impls(ty.head());
            own.extend(impls.iter().filter_map(|&item| member(item)));
            if matches!(ty.head(), Head::Param(_)) {
                let members = self.promised_traits(ty).filter_map(member);
                let bounded = Some(ty);
                own.extend(members.map(|member| Candidate { bounded, ..member }));
            }
        }
        let implemented = scope.within_impl.and_then(|item| program.impl_trait(item));
        let mut traits = Vec::from_iter(implemented.and_then(|bound| member(bound.def)));
        for &TraitInScope { def, doubt } in program.traits_in_scope(scope.module).iter() {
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
            // Its `self` is not declared, so any way of taking it counts.
            Subject::Receiver(ty) if matches!(item.kind, DefKind::HostOnlyMember) => {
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

    /// The one candidate that fits, if any does.
    fn pick(
        &mut self,
        candidates: &Candidates,
        subject: Subject,
    ) -> Result<Option<Candidate>, Fault> {
        let program = self.program;
        for list in candidates {
            self.solver.guessed = None;
            let mut fitting = list.clone();
            fitting.retain(|&candidate| {
                self.solver
                    .probe(|s| Self::fit(s, program, candidate, subject).is_some() && s.may_hold())
            });
            // rustc accepts the call, so it has only one of them in scope.
            if fitting.iter().any(|candidate| candidate.doubt.is_none()) {
                fitting.retain(|candidate| candidate.doubt.is_none());
            }
            match fitting[..] {
                [] => {}
                [found] => {
                    // An impl that may or may not apply is harmless if nothing else could.
                    let has_rival =
                        (candidates.iter().flatten()).any(|other| other.def != found.def);
                    let doubt = found.doubt.or(self.solver.guessed).filter(|_| has_rival);
                    return doubt.map_or(Ok(Some(found)), Err);
                }
                [first, ..] => {
                    let name = program.def(first.def).name;
                    let several =
                        || Fault::invalid(format!("several items called `{name}` apply here"));
                    return Err(first.doubt.unwrap_or_else(several));
                }
            }
        }
        Ok(None)
    }

    /// Commits to a candidate, and gives all its generic arguments.
    fn adopt(
        &mut self,
        candidate: Candidate,
        subject: Subject,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<Args, Fault> {
        let (program, def) = (self.program, candidate.def);
        let item = program.def(def);
        if matches!(item.kind, DefKind::HostOnlyMember) {
            return Err(Fault::host_only(format!(
                "std's `{}` has no device version",
                item.name
            )));
        }
        // A macro that cannot be expanded may hold an inherent method, which would come first.
        let unseen = program.unseen_functions.borrow().get(&item.name).copied();
        let (Subject::Receiver(ty) | Subject::Owner(ty)) = subject;
        let ty = self.solver.table.shallow(ty.pointee().unwrap_or(ty));
        let is_users = matches!(ty.head(), Head::Adt(adt) if !program.def(adt).krate.is_library());
        if let Some(name) = unseen.filter(|_| is_users && program.declaring_trait(def).is_some()) {
            return Err(unexpandable(name));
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

    fn not_found(&mut self, what: &str, name: Name, types: &[Ty]) -> Fault {
        let foreign = types
            .iter()
            .flat_map(|&ty| self.solver.promises(ty))
            .find_map(|promise| match promise {
                Predicate::Foreign(_, fault) => Some(fault),
                _ => None,
            });
        let ty = self.solver.table.resolve(types[0]);
        let own = || {
            Fault::unseen_impl(format!(
                "`{}` has no {what} `{name}` on a device",
                self.program.show(ty)
            ))
        };
        foreign.or(ty.fault()).unwrap_or_else(own)
    }

    /// `ty::name`, for a function or constant.
    pub(super) fn associated_item(
        &mut self,
        ty: Ty,
        segment: &syn::PathSegment,
        scope: &Scope,
    ) -> Result<(DefId, Args), Fault> {
        let name = name_of(&segment.ident);
        self.program.host_only(ty).map_or(Ok(()), Err)?;
        let candidates = self.candidates(&[ty], name, scope);
        let Some(found) = self.pick(&candidates, Subject::Owner(ty))? else {
            return Err(self.not_found("item", name, &[ty]));
        };
        let item = (
            found.def,
            self.adopt(found, Subject::Owner(ty), segment, scope)?,
        );
        if !candidates[0].contains(&found) {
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
        method: &Written<syn::PathSegment>,
    ) -> Result<(Ty, ExprId), Fault> {
        let name = name_of(&method.syntax.ident);
        let mut steps = vec![self.decided(self.ty(receiver))?];
        while let Some(next) = self.next_step(&steps) {
            steps.push(self.decided(next)?);
        }
        let ways: Vec<_> = steps.iter().map(|&ty| Self::passings(ty)).collect();
        let extra = ways
            .iter()
            .flatten()
            .filter_map(|&(passing, ty)| match passing {
                Passing::Unsized(Mutability::Shared) => ty.pointee(),
                Passing::ConstPointer => Some(ty),
                _ => None,
            });
        let types: Vec<_> = steps.iter().copied().chain(extra).collect();
        let candidates = self.candidates(&types, name, &method.scope);
        let is_before_2021 =
            self.program.files.edition(method.syntax.ident.span()) < Edition::E2021;
        // The `Self` of any method that could take the receiver in one of the ways tried so far.
        let mut owners = Vec::new();
        for (at, ways) in ways.into_iter().enumerate() {
            for (passing, ty) in ways {
                let mut candidates = Cow::Borrowed(&candidates);
                // Before Rust 2021, `array.into_iter()` borrows the array.
                if is_before_2021 && ty.head() == Head::Array {
                    let by_value = self.program.core("iter::IntoIterator::into_iter");
                    candidates.to_mut()[1].retain(|candidate| candidate.def != by_value);
                }
                let found = self.pick(&candidates, Subject::Receiver(ty))?;
                if !found.is_some_and(|found| candidates[0].contains(&found)) {
                    let referent = ty.pointee().filter(|_| matches!(ty.head(), Head::Ref(_)));
                    owners.extend(referent.into_iter().chain([ty]));
                }
                let Some(found) = found else {
                    continue;
                };
                let args =
                    self.adopt(found, Subject::Receiver(ty), &method.syntax, &method.scope)?;
                self.refuse_if_std_gained((found.def, args), &owners, &method.scope)?;
                let place = self.apply_steps(receiver, &steps[..=at]);
                let receiver = match passing {
                    Passing::Borrowed(mutability) | Passing::Unsized(mutability) => {
                        self.borrowed(mutability, place)
                    }
                    Passing::AsItIs | Passing::ConstPointer => place,
                };
                self.coerce(receiver, ty);
                return Ok((Ty::new(Head::FnItem(found.def), args), receiver));
            }
        }
        Err(self.not_found("method", name, &steps))
    }

    pub(super) fn method_call(
        &mut self,
        method: &Written<syn::PathSegment>,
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
            Err(fault) => {
                let operands = [vec![receiver], self.all_plain(&args[1..])].concat();
                self.fault(fault, operands, pos)
            }
        }
    }
}
