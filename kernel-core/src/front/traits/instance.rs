//! Monomorphisation: the questions about concrete types that layout and lowering ask.
//!
//! This mirrors `rustc_ty_utils::instance` and `normalize_erasing_regions`. No where-clause is in
//! scope and opaque types are revealed, so every question has an exact answer.

use std::rc::Rc;

use super::select::{Candidate, Selection};
use super::{Memo, Solver};

use crate::front::error::DeferredError;
use crate::front::names::{DefId, Namespace};
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Signature, TraitRef, Ty, intern_args, map_args};

/// How a method of the `Fn` traits receives the closure or function: `call_once` owns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    Borrowed,
    Owned,
}

/// The code that a function or constant with concrete generic arguments resolves to.
#[derive(Clone, Copy, Debug)]
pub enum Instance {
    Item(DefId, Args),
    /// A method of the `Fn` traits, for this closure or function type.
    CallShim(Ty, CallKind),
    /// `Clone::clone`, for this closure or function type.
    CloneShim(Ty),
    /// A method of a trait object, which its vtable selects.
    Virtual,
}

impl Program {
    /// Runs `question` on a new solver, and caches the aliases that it normalises on the way.
    fn with_monomorphic_solver<T>(&self, question: impl FnOnce(&mut Solver) -> T) -> T {
        let mut solver = Solver::new(self, None, Rc::default());
        let revealed = &self.tables().traits.revealed;
        let answer = question(&mut solver);
        for (memo, &value) in &solver.memos {
            let Memo::Normalized(alias) = *memo else {
                continue;
            };
            let (alias, value) = (solver.table.resolve(alias), solver.table.resolve(value));
            if !alias.has_var() && !value.has_var() {
                revealed.borrow_mut().insert(alias, value);
            }
        }
        answer
    }

    /// Substitutes the concrete generic arguments `args` into `ty`, and normalises away every
    /// alias.
    pub fn monomorphize(&self, ty: Ty, args: Args) -> Ty {
        let ty = ty.subst(args);
        if !ty.has_alias() {
            return ty;
        }
        let revealed = &self.tables().traits.revealed;
        let known = revealed.borrow().get(&ty).copied();
        known.unwrap_or_else(|| {
            let normal = self.with_monomorphic_solver(|solver| {
                let normal = solver.normalize(ty);
                solver.fully_resolve(normal)
            });
            revealed.borrow_mut().insert(ty, normal);
            normal
        })
    }

    /// The signature of a concrete closure or function type.
    pub fn concrete_signature(&self, ty: Ty) -> Result<Signature, DeferredError> {
        let declared = match ty.head() {
            Head::Closure(owner, index) => self.thir(owner)?.closures[index as usize].signature,
            Head::FnItem(def) => self.signature(def),
            Head::FnPtr if let Some(signature) = Signature::of_pointer(ty) => return Ok(signature),
            _ => {
                let not_callable = || DeferredError::invalid("this cannot be called");
                return Err(ty.error().unwrap_or_else(not_callable));
            }
        };
        Ok(declared.map(|part| self.monomorphize(part, ty.args())))
    }

    /// The impl that provides the concrete `bound`.
    pub fn impl_for(&self, bound: TraitRef) -> Option<DefId> {
        match self.with_monomorphic_solver(|solver| solver.select(bound)) {
            Selection::One(Candidate::Impl(def)) => Some(def),
            _ => None,
        }
    }

    /// Whether the concrete `ty` implements the trait `def`, which has no parameters.
    pub fn implements(&self, ty: Ty, def: DefId) -> Result<bool, DeferredError> {
        let bound = Predicate::Trait(TraitRef::new(def, &[ty]));
        self.with_monomorphic_solver(|solver| solver.may_hold(bound))
    }

    /// Resolves `def` to the code that runs. For a trait's member, that means selecting the impl.
    pub fn resolve_instance(&self, def: DefId, args: Args) -> Result<Instance, DeferredError> {
        if self.trait_of_item(def).is_none() {
            return Ok(Instance::Item(def, args));
        }
        let (bound, name) = (self.trait_ref_of(def, args), self.def(def).name);
        let find = |solver: &mut Solver| match solver.select(bound) {
            Selection::One(Candidate::FnTrait(_)) => Ok(match name == "call_once" {
                true => Instance::CallShim(args[0], CallKind::Owned),
                false => Instance::CallShim(args[0], CallKind::Borrowed),
            }),
            Selection::One(Candidate::BuiltinCopy) if name == "clone" => {
                Ok(Instance::CloneShim(args[0]))
            }
            Selection::One(Candidate::WhereClause(_)) if self.is_dispatchable(def) => {
                Ok(Instance::Virtual)
            }
            Selection::One(Candidate::BuiltinCopy | Candidate::WhereClause(_)) => {
                Ok(Instance::Item(def, args))
            }
            Selection::One(candidate @ Candidate::Impl(item)) => {
                let impl_args = solver
                    .confirm(candidate, bound)
                    .ok_or_else(|| self.missing_impl(bound))?;
                let impl_args = map_args(impl_args, |ty| solver.fully_resolve(ty));
                match self.assoc_item(item, name, Namespace::Value) {
                    Some(member) => Ok(Instance::Item(
                        member,
                        intern_args(&[impl_args, &args[bound.args.len()..]].concat()),
                    )),
                    // The trait's default applies, unless a macro may have written the member.
                    None => {
                        let error = self
                            .unexpanded_assoc_items(item)
                            .or(self.def(item).attr_macro_error);
                        error.map_or(Ok(Instance::Item(def, args)), Err)
                    }
                }
            }
            Selection::Error(error) => Err(error),
            _ => Err(solver
                .uncertainty
                .unwrap_or_else(|| self.missing_impl(bound))),
        };
        let table = &self.tables().traits.instances;
        table.try_get((def, args), || self.with_monomorphic_solver(find))
    }

    /// The hidden type of a concrete opaque type: the one that its function really returns.
    pub(super) fn hidden_type(&self, opaque: Ty) -> Result<Ty, DeferredError> {
        let lost = || DeferredError::invalid("the type behind an `impl Trait` cannot be found");
        let (Head::Opaque(def), args) = opaque.parts() else {
            return Err(lost());
        };
        let mut function = def;
        while self.def(function).signature().is_none() {
            function = self.def(function).parent.ok_or_else(lost)?;
        }
        match self.resolve_instance(function, args)? {
            // For a trait's method, it is what the impl's signature has at the same position.
            Instance::Item(member, member_args) if member != function => {
                let actual = self.monomorphize(self.signature(member).result, member_args);
                counterpart(self.signature(function).result, def, actual).ok_or_else(lost)
            }
            _ => {
                let thir = self.thir(function)?;
                let entry = thir.hidden_types.iter().find(|entry| entry.0 == def);
                Ok(entry.ok_or_else(lost)?.1.subst(args))
            }
        }
    }
}

/// The part of `actual` at the position where `declared` has the opaque type `opaque`.
fn counterpart(declared: Ty, opaque: DefId, actual: Ty) -> Option<Ty> {
    if declared.head() == Head::Opaque(opaque) {
        return Some(actual);
    }
    let pairs = declared.args().iter().zip(actual.args());
    let mut pairs = pairs.filter(|_| declared.head() == actual.head());
    pairs.find_map(|(&declared, &actual)| counterpart(declared, opaque, actual))
}

impl Solver<'_> {
    /// Resolves `ty` after all obligations are processed. It is an error if a variable is left.
    fn fully_resolve(&mut self, ty: Ty) -> Ty {
        self.fulfill();
        let ty = self.table.resolve(ty);
        if !ty.has_var() {
            return ty;
        }
        let error = self.table.last_taint();
        Ty::from(error.unwrap_or_else(|| self.program.not_concrete(ty)))
    }
}
