//! Trait object types: `dyn Trait`, and what it implements by itself.

use std::rc::Rc;

use super::*;
use crate::front::intern::DeferredError;
use crate::front::names::{Bounds, Def, DefId};
use crate::front::program::Program;

pub fn is_auto_trait(def: &Def) -> bool {
    const NAMES: [&str; 5] = ["Send", "Sync", "Unpin", "UnwindSafe", "RefUnwindSafe"];
    def.krate.is_library() && NAMES.contains(&def.name.as_str())
}

impl Ty {
    /// Whether it is of a kind that can have a `for<'a>`.
    pub fn is_binder(self) -> bool {
        matches!(self.head(), Head::FnPtr | Head::Dyn)
    }
}

impl TypeLowerer<'_> {
    /// `dyn bounds`, whose parts are put in one order, however they were written.
    pub(super) fn object_type(&self, bounds: &Bounds) -> Result<Ty, DeferredError> {
        let mut predicates = Vec::new();
        // rustc lets no argument of these bounds depend on `Self`, so any type stands for it.
        self.bounds(Ty::unit(), bounds, &mut predicates);
        let existential = |predicate| match predicate {
            Predicate::Trait(bound) => Ok((bound.def, intern_args(&bound.args[1..]))),
            Predicate::Projection(def, _, value) => Ok((def, intern_args(&[value]))),
            Predicate::Foreign(_, error) => Err(error),
        };
        let parts = predicates.into_iter().map(existential);
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(|&(id, _)| {
            let def = self.program.def(id);
            (is_auto_trait(def), !def.is_trait(), def.name.as_str(), id)
        });
        parts.dedup();
        let part = |(def, args)| Ty::new(Head::Existential(def), args);
        Ok(Ty::new(
            Head::Dyn,
            &Vec::from_iter(parts.into_iter().map(part)),
        ))
    }
}

impl Program {
    /// What the trait object type `object` says of `ty`, supertraits included.
    pub fn existential_bounds(&self, object: Ty, ty: Ty) -> Rc<[Predicate]> {
        self.caches
            .existential_bounds
            .get((object, ty), Rc::default, || {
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

    /// Whether `ty` may have a `for<'a>`, written or not. `fn(&u8)` is not `fn(&'static u8)`.
    pub fn may_bind_lifetimes(&self, ty: Ty) -> bool {
        let takes_lifetime = |part: Ty| match part.head() {
            Head::Adt(def) | Head::Existential(def) => (self.def(def).generics())
                .is_some_and(|generics| generics.lifetimes().next().is_some()),
            head => matches!(head, Head::Ref(_)),
        };
        ty.any_part(|part| part.is_binder() && part.any_part(takes_lifetime))
    }

    /// Whether the trait's member `def` has a place in a vtable. The library's iterators also use
    /// generic methods and constants of an unsized `Self`, which keep the trait's own definition.
    pub fn is_dispatchable(&self, def: DefId) -> bool {
        let generics = self.generics(def);
        let own = Ty::from(Head::Param(0));
        let needs_sized = |predicate: &Predicate| matches!(predicate, Predicate::Trait(bound) if bound.def == self.core("marker::Sized") && bound.args[0] == own);
        (self.def(def).signature()).is_some_and(|syntax| syntax.receiver().is_some())
            && generics.params.len() == generics.inherited
            && self.signature(def).params.first() != Some(&own)
            && !self.predicates(def).iter().any(needs_sized)
    }
}
