//! Trait bounds, and the associated types that they bring into scope.

use std::rc::Rc;

use super::generics::bounds_on;
use super::*;
use crate::front::intern::{DeferredError, Name};
use crate::front::names::{Bounds, DefId, DefKind, Namespace};
use crate::front::program::Program;
use crate::front::syntax::hygiene::name_of;

/// A trait and its arguments, of which the implementing type is the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraitRef {
    pub def: DefId,
    pub args: Args,
}

impl TraitRef {
    pub fn map(self, f: impl FnMut(Ty) -> Ty) -> TraitRef {
        TraitRef {
            def: self.def,
            args: map_args(self.args, f),
        }
    }
}

/// Something that must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Trait(TraitRef),
    /// An associated type, and the type that it is.
    Projection(DefId, Args, Ty),
    /// A bound on a type by a trait that cannot be seen.
    Foreign(Ty, DeferredError),
}

impl Predicate {
    pub fn map(self, mut f: impl FnMut(Ty) -> Ty) -> Predicate {
        match self {
            Predicate::Trait(bound) => Predicate::Trait(bound.map(f)),
            Predicate::Projection(def, args, ty) => {
                Predicate::Projection(def, map_args(args, &mut f), f(ty))
            }
            Predicate::Foreign(ty, error) => Predicate::Foreign(f(ty), error),
        }
    }

    pub fn subst(self, args: &[Ty]) -> Predicate {
        self.map(|ty| ty.subst(args))
    }

    /// The types that decide how it is proved.
    pub fn inputs(&self) -> &[Ty] {
        match self {
            Predicate::Trait(TraitRef { args, .. }) | Predicate::Projection(_, args, _) => args,
            Predicate::Foreign(ty, _) => std::slice::from_ref(ty),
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
                predicates.push(Predicate::Foreign(ty, error));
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
            (Head::Assoc(def), args) => Some(Predicate::Projection(def, args, value)),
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
                predicates.push(Predicate::Projection(
                    output,
                    bound.args,
                    self.result_type(&call.output),
                ));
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

    /// The associated type `name` of `bound` or of one of its supertraits.
    pub(super) fn projection(
        &self,
        bound: TraitRef,
        name: &syn::Ident,
        own: &syn::PathArguments,
    ) -> Result<Ty, DeferredError> {
        let name = name_of(name);
        let missing =
            || DeferredError::invalid(format!("there is no associated type `{name}` here"));
        let (def, bound) = self.declaring(bound, name).ok_or_else(missing)?;
        Ok(Ty::new(
            Head::Assoc(def),
            self.args(def, bound.args, own, Omitted::Default),
        ))
    }

    fn declaring(&self, bound: TraitRef, name: Name) -> Option<(DefId, TraitRef)> {
        if let Some(member) = self.program.assoc_item(bound.def, name, Namespace::Type) {
            return Some((member, bound));
        }
        let inside = TypeLowerer::for_item(self.program, bound.def);
        let parent = inside.bound_with(
            Head::Param(0).into(),
            self.program.supertrait_syntax(bound.def),
            name,
        )?;
        self.descend(|| self.declaring(parent.map(|ty| ty.subst(bound.args)), name))
            .ok()?
    }

    /// Which of `bounds` has the associated type `name`. No other is lowered, as it may mention it.
    fn bound_with<'s>(
        &self,
        ty: Ty,
        bounds: impl Iterator<Item = &'s Bounds>,
        name: Name,
    ) -> Option<TraitRef> {
        let has_it = |path: &&syn::Path| {
            self.trait_def(path, path.segments.len())
                .is_ok_and(|def| self.program.has_type(def, name, &mut Vec::new()))
        };
        let path = bounds.flat_map(trait_paths).find(has_it)?;
        self.descend(|| self.trait_ref(path, path.segments.len(), ty, Omitted::Default))
            .flatten()
            .ok()
    }

    /// `ty::name`, where `ty` is `Self` or a parameter, and may have been written `spelling`.
    pub(super) fn associated_type(
        &self,
        ty: Ty,
        spelling: Option<Name>,
        segment: &syn::PathSegment,
    ) -> Result<Ty, DeferredError> {
        let (program, name) = (self.program, name_of(&segment.ident));
        let generics = program.generics(self.owner);
        let param = match ty.head() {
            Head::Unknown(error) => return Err(error),
            Head::Param(index) => generics.params.get(index as usize).map(|param| param.name),
            _ => None,
        };
        let implemented = |owner: DefId| match program.def(owner).kind {
            DefKind::Trait(..) => Some(TraitRef {
                def: owner,
                args: program.generics(owner).identity(),
            }),
            DefKind::Impl(_) => program.impl_trait(owner),
            _ => None,
        };
        let is_self = spelling.is_none_or(|spelling| spelling == "Self");
        let own = self.owners().filter(|_| is_self).filter_map(implemented);
        let mut own = own.filter(|bound| {
            bound.args[0] == ty && program.has_type(bound.def, name, &mut Vec::new())
        });
        let bound = own.next().or_else(|| {
            self.owners().find_map(|owner| {
                let bounds = bounds_on(program.def(owner).generics()?, param.or(spelling)?);
                TypeLowerer::for_item(program, owner).bound_with(ty, bounds, name)
            })
        });
        let missing = || {
            DeferredError::invalid(format!(
                "the kernel compiler cannot find the associated type `{name}`"
            ))
        };
        self.projection(
            bound.ok_or_else(missing)?,
            &segment.ident,
            &segment.arguments,
        )
    }
}

impl Program {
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
    fn has_type(&self, def: DefId, name: Name, seen: &mut Vec<DefId>) -> bool {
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
                    .is_ok_and(|p| self.has_type(p, name, seen))
            })
    }

    /// What must hold of a definition's generic arguments, its parent's included.
    pub fn predicates(&self, def: DefId) -> Rc<[Predicate]> {
        self.caches.predicates.get(def, Rc::default, || {
            let (item, generics) = (self.def(def), self.generics(def));
            let lowerer = TypeLowerer::for_item(self, def);
            let mut predicates = item
                .parent
                .map(|parent| self.predicates(parent).to_vec())
                .unwrap_or_default();
            if item.is_trait() {
                predicates.push(Predicate::Trait(TraitRef {
                    def,
                    args: generics.identity(),
                }));
            }
            for param in item
                .generics()
                .iter()
                .flat_map(|generics| generics.type_params())
            {
                let index = generics.position(name_of(&param.ident)).unwrap_or(0);
                lowerer.bounds(
                    Head::Param(index as u32).into(),
                    &param.bounds,
                    &mut predicates,
                );
            }
            let clause = item
                .generics()
                .and_then(|generics| generics.where_clause.as_ref());
            for predicate in clause.iter().flat_map(|clause| &clause.predicates) {
                if let syn::WherePredicate::Type(predicate) = predicate {
                    lowerer.bounds(
                        lowerer.ty(&predicate.bounded_ty),
                        &predicate.bounds,
                        &mut predicates,
                    );
                }
            }
            let anonymous = self.anonymous_params(def);
            for (syntax, index) in anonymous
                .iter()
                .zip(generics.params.len() - anonymous.len()..)
            {
                lowerer.bounds(
                    Head::Param(index as u32).into(),
                    &syntax.bounds,
                    &mut predicates,
                );
            }
            predicates.into()
        })
    }

    /// What follows from a trait being implemented, or holds of an associated or `impl Trait` type.
    pub fn implied_bounds(&self, def: DefId) -> Rc<[Predicate]> {
        self.caches.bounds.get(def, Rc::default, || {
            let (lowerer, mut predicates) = (TypeLowerer::for_item(self, def), Vec::new());
            let applied = |head| Ty::new(head, self.generics(def).identity());
            match &self.def(def).kind {
                DefKind::Opaque(bounds) => {
                    lowerer.bounds(applied(Head::Opaque(def)), bounds, &mut predicates)
                }
                DefKind::Alias(item) => {
                    item.get().iter().for_each(|item| {
                        lowerer.bounds(applied(Head::Assoc(def)), &item.bounds, &mut predicates)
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
                queue.extend(
                    self.implied_bounds(bound.def)
                        .iter()
                        .map(|implied| implied.subst(bound.args)),
                );
            }
        }
        all
    }
}
