//! Trait object types: lowering `dyn Trait`, and what such a type implements by itself.
//!
//! This mirrors `rustc_hir_analysis::hir_ty_lowering::dyn_trait`. Whether a trait is dyn compatible
//! is left to rustc.

use std::rc::Rc;

use super::*;
use crate::front::error::DeferredError;
use crate::front::names::{Bounds, Def};
use crate::front::program::Program;

pub fn is_auto_trait(def: &Def) -> bool {
    const NAMES: [&str; 5] = ["Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"];
    def.krate.is_library() && NAMES.contains(&def.name.as_str())
}

impl Ty {
    /// Whether it is a function pointer or trait object type, which can bind lifetimes with
    /// `for<'a>`.
    pub fn is_binder(self) -> bool {
        matches!(self.head(), Head::FnPtr | Head::Dyn)
    }
}

impl TypeLowerer<'_> {
    /// Lowers `dyn bounds`. The parts are sorted, so that the order they are written in is
    /// irrelevant.
    pub(super) fn dyn_type(&self, bounds: &Bounds) -> Result<Ty, DeferredError> {
        let mut predicates = Vec::new();
        // rustc lets no argument of these bounds depend on `Self`, so a dummy type will do for it.
        self.bounds(Ty::unit(), bounds, &mut predicates);
        let existential = |predicate| match predicate {
            Predicate::Trait(bound) => Ok((bound.def, intern_args(&bound.args[1..]))),
            Predicate::Projection(def, _, value) => Ok((def, intern_args(&[value]))),
            Predicate::Error(_, error) => Err(error),
        };
        let parts = predicates.into_iter().map(existential);
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(|&(id, _)| {
            let def = self.program.def(id);
            (is_auto_trait(def), !def.is_trait(), def.name.as_str(), id)
        });
        parts.dedup();
        let part = |(def, args)| Ty::new(Head::Existential(def), args);
        let parts = Vec::from_iter(parts.into_iter().map(part));
        Ok(Ty::new(Head::Dyn, &parts))
    }
}

impl Program {
    /// The bounds of the trait object type `object`, with supertraits, applied to `ty` as `Self`.
    pub fn existential_bounds(&self, object: Ty, ty: Ty) -> Rc<[Predicate]> {
        let table = &self.tables().types.existential_bounds;
        table.get((object, ty), Rc::default, || {
            let parts = object.args().iter().filter_map(|part| match part.parts() {
                (Head::Existential(def), args) => Some((def, args)),
                _ => None,
            });
            let (traits, types): (Vec<_>, Vec<_>) =
                parts.partition(|part| self.def(part.0).is_trait());
            let bound = |(def, args): (DefId, Args)| {
                let args = intern_args(&[&[ty], args].concat());
                Predicate::Trait(TraitRef { def, args })
            };
            let mut all = self.elaborate(traits.into_iter().map(bound));
            // An associated type takes the arguments of the trait that declares it.
            for (def, value) in types {
                let projection = all.iter().find_map(|predicate| match *predicate {
                    Predicate::Trait(bound) if Some(bound.def) == self.def(def).parent => {
                        Some(Predicate::Projection(def, bound.args, value[0]))
                    }
                    _ => None,
                });
                all.extend(projection);
            }
            all.into()
        })
    }

    /// Whether `ty` may contain a `for<'a>`, written or implied. There, lifetimes do distinguish
    /// types: `fn(&u8)` is not `fn(&'static u8)`.
    pub fn may_bind_lifetimes(&self, ty: Ty) -> bool {
        let takes_lifetime = |part: Ty| match part.head() {
            Head::Adt(def) | Head::Existential(def) => (self.def(def).generics())
                .is_some_and(|generics| generics.lifetimes().next().is_some()),
            head => matches!(head, Head::Ref(_)),
        };
        ty.any_part(|part| part.is_binder() && part.any_part(takes_lifetime))
    }

    /// Whether the trait member `def` has an entry in vtables. The library's iterators also use
    /// generic methods and constants of an unsized `Self`; those get the trait's default.
    pub fn is_dispatchable(&self, def: DefId) -> bool {
        let generics = self.generics(def);
        let own = Ty::from(Head::Param(0));
        let needs_sized = |predicate: &Predicate| matches!(predicate, Predicate::Trait(bound) if bound.def == self.core("marker::Sized") && bound.args[0] == own);
        (self.def(def).signature()).is_some_and(|syntax| syntax.receiver().is_some())
            && generics.params.len() == generics.parent_count
            && self.signature(def).params.first() != Some(&own)
            && !self.predicates(def).iter().any(needs_sized)
    }
}
