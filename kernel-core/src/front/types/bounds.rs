//! Trait bounds: lowering them to predicates, and finding the associated types that they provide.
//!
//! This mirrors `hir_ty_lowering::bounds`, `collect::predicates_of` and `collect::item_bounds` in
//! `rustc_hir_analysis`. For example, `I: Iterator<Item = u8>` becomes the trait predicate
//! `I: Iterator` and the projection predicate `<I as Iterator>::Item == u8`. The implicit `Sized`
//! bounds are not listed; the solver reads them from the generic parameters.

use std::rc::Rc;

use super::generics::bounds_on;
use super::*;
use crate::front::error::DeferredError;
use crate::front::intern::Name;
use crate::front::names::{Bounds, DefKind, Namespace};
use crate::front::program::Program;
use crate::front::syntax::hygiene::name_of;

/// A trait and its arguments, of which the implementing type is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraitRef {
    pub def: DefId,
    pub args: Args,
}

impl TraitRef {
    pub fn new(def: DefId, args: &[Ty]) -> TraitRef {
        let args = intern_args(args);
        TraitRef { def, args }
    }

    pub fn map(self, f: impl FnMut(Ty) -> Ty) -> TraitRef {
        let args = map_args(self.args, f);
        TraitRef { args, ..self }
    }
}

/// A fact about types that a where-clause assumes or an obligation requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Trait(TraitRef),
    /// An associated type, with these arguments, equals this type.
    Projection(DefId, Args, Ty),
    /// This type is bounded by a trait that cannot be resolved, such as one of an unreadable crate.
    Error(Ty, DeferredError),
}

impl Predicate {
    pub fn map(self, mut f: impl FnMut(Ty) -> Ty) -> Predicate {
        match self {
            Predicate::Trait(bound) => Predicate::Trait(bound.map(f)),
            Predicate::Projection(def, args, ty) => {
                Predicate::Projection(def, map_args(args, &mut f), f(ty))
            }
            Predicate::Error(ty, error) => Predicate::Error(f(ty), error),
        }
    }

    pub fn subst(self, args: &[Ty]) -> Predicate {
        self.map(|ty| ty.subst(args))
    }

    /// The types that decide how it is proved. The value of a projection is an output.
    pub fn inputs(&self) -> &[Ty] {
        match self {
            Predicate::Trait(TraitRef { args, .. }) | Predicate::Projection(_, args, _) => args,
            Predicate::Error(ty, _) => std::slice::from_ref(ty),
        }
    }
}

fn trait_paths(bounds: &Bounds) -> impl Iterator<Item = &syn::Path> {
    bounds.iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound)
            if matches!(bound.modifier, syn::TraitBoundModifier::None) =>
        {
            Some(&bound.path)
        }
        _ => None,
    })
}

impl TypeLowerer<'_> {
    pub(super) fn bounds(&self, ty: Ty, bounds: &Bounds, predicates: &mut Vec<Predicate>) {
        for path in trait_paths(bounds) {
            if let Err(error) = self.bound(ty, path, predicates) {
                predicates.push(Predicate::Error(ty, error));
            }
        }
    }

    fn bound(
        &self,
        ty: Ty,
        path: &syn::Path,
        predicates: &mut Vec<Predicate>,
    ) -> Result<(), DeferredError> {
        let bound = self.trait_ref(path, path.segments.len(), ty, Omitted::Default)?;
        predicates.push(Predicate::Trait(bound));
        let equal = |assoc: Ty, value| match assoc.parts() {
            (Head::Projection(def), args) => Some(Predicate::Projection(def, args, value)),
            _ => None,
        };
        let own = |args: &Option<_>| {
            args.clone()
                .map_or(syn::PathArguments::None, syn::PathArguments::AngleBracketed)
        };
        match &path.segments[path.segments.len() - 1].arguments {
            syn::PathArguments::None => {}
            syn::PathArguments::Parenthesized(call) => {
                let output = self.program.core("ops::FnOnce::Output");
                let result = self.result_type(&call.output);
                predicates.push(Predicate::Projection(output, bound.args, result));
            }
            syn::PathArguments::AngleBracketed(list) => {
                for arg in &list.args {
                    match arg {
                        syn::GenericArgument::AssocType(item) => {
                            let assoc =
                                self.projection(bound, &item.ident, &own(&item.generics))?;
                            predicates.extend(equal(assoc, self.ty(&item.ty)));
                        }
                        syn::GenericArgument::Constraint(item) => {
                            let assoc =
                                self.projection(bound, &item.ident, &own(&item.generics))?;
                            self.bounds(assoc, &item.bounds, predicates);
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn result_type(&self, result: &syn::ReturnType) -> Ty {
        match result {
            syn::ReturnType::Default => Ty::unit(),
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    /// Builds the projection `name` of `bound`, or of the supertrait that declares it.
    pub(super) fn projection(
        &self,
        bound: TraitRef,
        name: &syn::Ident,
        own: &syn::PathArguments,
    ) -> Result<Ty, DeferredError> {
        let name = name_of(name);
        let missing =
            || DeferredError::invalid(format!("there is no associated type `{name}` here"));
        let (def, bound) = self.find_assoc_type(bound, name).ok_or_else(missing)?;
        let args = self.args(def, bound.args, own, Omitted::Default);
        Ok(Ty::new(Head::Projection(def), args))
    }

    fn find_assoc_type(&self, bound: TraitRef, name: Name) -> Option<(DefId, TraitRef)> {
        if let Some(member) = self.program.assoc_item(bound.def, name, Namespace::Type) {
            return Some((member, bound));
        }
        let inside = TypeLowerer::for_item(self.program, bound.def);
        let supertraits = self.program.supertrait_syntax(bound.def);
        let parent = inside.bound_defining(Head::Param(0).into(), supertraits, name)?;
        self.with_depth_limit(|| self.find_assoc_type(parent.map(|ty| ty.subst(bound.args)), name))
            .ok()?
    }

    /// Lowers the one of `bounds` that has the associated type `name`. The others are not lowered,
    /// because they may mention that type and so lead to a cycle.
    fn bound_defining<'s>(
        &self,
        ty: Ty,
        bounds: impl Iterator<Item = &'s Bounds>,
        name: Name,
    ) -> Option<TraitRef> {
        let has_it = |path: &&syn::Path| {
            self.trait_def(path, path.segments.len())
                .is_ok_and(|def| self.program.has_assoc_type(def, name, &mut Vec::new()))
        };
        let path = bounds.flat_map(trait_paths).find(has_it)?;
        self.with_depth_limit(|| self.trait_ref(path, path.segments.len(), ty, Omitted::Default))
            .flatten()
            .ok()
    }

    /// Resolves `ty::name`, where `ty` is `Self` or a type parameter. `spelling` is how it was
    /// written, if that was a single identifier.
    pub(super) fn associated_type(
        &self,
        ty: Ty,
        spelling: Option<Name>,
        segment: &syn::PathSegment,
    ) -> Result<Ty, DeferredError> {
        let (program, name) = (self.program, name_of(&segment.ident));
        let generics = program.generics(self.owner);
        let param = match ty.head() {
            Head::Error(error) => return Err(error),
            Head::Param(index) => generics.params.get(index as usize).map(|param| param.name),
            _ => None,
        };
        let implemented = |owner: DefId| match program.def(owner).kind {
            DefKind::Trait(..) => Some(program.identity_trait_ref(owner)),
            DefKind::Impl(_) => program.impl_trait(owner),
            _ => None,
        };
        let is_self = spelling.is_none_or(|spelling| spelling == "Self");
        let own = self.owners().filter(|_| is_self).filter_map(implemented);
        let mut own = own.filter(|bound| {
            bound.args[0] == ty && program.has_assoc_type(bound.def, name, &mut Vec::new())
        });
        let bound = own.next().or_else(|| {
            self.owners().find_map(|owner| {
                let bounds = bounds_on(program.def(owner).generics()?, param.or(spelling)?);
                TypeLowerer::for_item(program, owner).bound_defining(ty, bounds, name)
            })
        });
        let bound = bound.ok_or_else(|| {
            let message = format!("the kernel compiler cannot find the associated type `{name}`");
            DeferredError::invalid(message)
        })?;
        self.projection(bound, &segment.ident, &segment.arguments)
    }
}

impl Program {
    /// `Self: Trait<Parameters>`, as it holds inside the trait `def`.
    fn identity_trait_ref(&self, def: DefId) -> TraitRef {
        let args = self.generics(def).identity();
        TraitRef { def, args }
    }

    fn supertrait_syntax(&self, def: DefId) -> impl Iterator<Item = &Bounds> {
        let header = match &self.def(def).kind {
            DefKind::Trait(header, _) => header.get().ok(),
            _ => None,
        };
        header.into_iter().flat_map(|h| {
            [&h.supertraits]
                .into_iter()
                .chain(bounds_on(&h.generics, Name::new("Self")))
        })
    }

    /// Whether the trait `def` or a supertrait has the associated type `name`.
    fn has_assoc_type(&self, def: DefId, name: Name, seen: &mut Vec<DefId>) -> bool {
        if seen.contains(&def) {
            return false;
        }
        seen.push(def);
        let lowerer = TypeLowerer::for_item(self, def);
        let mut parents = self.supertrait_syntax(def).flat_map(trait_paths);
        self.assoc_item(def, name, Namespace::Type).is_some()
            || parents.any(|p| {
                lowerer
                    .trait_def(p, p.segments.len())
                    .is_ok_and(|p| self.has_assoc_type(p, name, seen))
            })
    }

    /// The predicates that the generic arguments of `def` must satisfy, including its parent's.
    pub fn predicates(&self, def: DefId) -> Rc<[Predicate]> {
        self.tables().types.predicates.get(def, Rc::default, || {
            let (item, generics) = (self.def(def), self.generics(def));
            let lowerer = TypeLowerer::for_item(self, def);
            let mut predicates =
                (item.parent).map_or(Vec::new(), |parent| self.predicates(parent).to_vec());
            if item.is_trait() {
                predicates.push(Predicate::Trait(self.identity_trait_ref(def)));
            }
            let param_type = |index: usize| Ty::from(Head::Param(index as u32));
            if let Some(written) = item.generics() {
                for param in written.type_params() {
                    let index = generics.position(name_of(&param.ident)).unwrap_or(0);
                    lowerer.bounds(param_type(index), &param.bounds, &mut predicates);
                }
                for clause in written.where_clause.iter().flat_map(|c| &c.predicates) {
                    if let syn::WherePredicate::Type(clause) = clause {
                        let bounded = lowerer.ty(&clause.bounded_ty);
                        lowerer.bounds(bounded, &clause.bounds, &mut predicates);
                    }
                }
            }
            let synthetic = self.synthetic_params(def);
            let first = generics.params.len() - synthetic.len();
            for (index, syntax) in (first..).zip(synthetic) {
                lowerer.bounds(param_type(index), &syntax.bounds, &mut predicates);
            }
            predicates.into()
        })
    }

    /// The supertraits of a trait, or the bounds that an associated or opaque type is declared
    /// with.
    pub fn item_bounds(&self, def: DefId) -> Rc<[Predicate]> {
        self.tables().types.item_bounds.get(def, Rc::default, || {
            let (lowerer, mut predicates) = (TypeLowerer::for_item(self, def), Vec::new());
            let applied = |head| Ty::new(head, self.generics(def).identity());
            match &self.def(def).kind {
                DefKind::Opaque(bounds) => {
                    lowerer.bounds(applied(Head::Opaque(def)), bounds, &mut predicates)
                }
                DefKind::Alias(item) => {
                    item.get().iter().for_each(|item| {
                        lowerer.bounds(
                            applied(Head::Projection(def)),
                            &item.bounds,
                            &mut predicates,
                        )
                    });
                }
                _ => self
                    .supertrait_syntax(def)
                    .for_each(|b| lowerer.bounds(Head::Param(0).into(), b, &mut predicates)),
            }
            predicates.into()
        })
    }

    /// `predicates`, and all that follows from them through supertraits.
    pub fn elaborate(&self, predicates: impl IntoIterator<Item = Predicate>) -> Vec<Predicate> {
        let mut all = Vec::new();
        let mut queue: std::collections::VecDeque<_> = predicates.into_iter().collect();
        // Only a cycle of supertraits, which rustc rejects, gets near this many.
        while let Some(predicate) = queue.pop_front().filter(|_| all.len() < 4096) {
            if all.contains(&predicate) {
                continue;
            }
            all.push(predicate);
            if let Predicate::Trait(bound) = predicate {
                let implied = self.item_bounds(bound.def);
                queue.extend(implied.iter().map(|implied| implied.subst(bound.args)));
            }
        }
        all
    }
}
