//! Questions about concrete types, which have exact answers.

use std::rc::Rc;

use super::Solver;
use super::select::{Selection, Source};
use super::solver::Memo;
use crate::front::intern::DeferredError;
use crate::front::names::{DefId, Namespace};
use crate::front::program::Program;
use crate::front::types::{Args, Head, Predicate, Signature, TraitRef, Ty, intern_args, map_args};

/// How a closure or function value is passed to the call of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallKind {
    Borrowed,
    Owned,
}

/// What a function or constant with concrete generic arguments turns out to be.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Item(DefId, Args),
    /// A method of the `Fn` traits, for this closure or function type.
    Value(Ty, CallKind),
    /// `Clone::clone`, for this closure or function type.
    Clone(Ty),
    /// A method of a trait object, which its vtable selects.
    Virtual,
}

impl Program {
    fn concretely<T>(&self, question: impl FnOnce(&mut Solver) -> T) -> T {
        let mut solver = Solver::new(self, None, Rc::default());
        let answer = question(&mut solver);
        for (memo, &value) in &solver.memos {
            let Memo::Normalized(alias) = *memo else {
                continue;
            };
            let (alias, value) = (solver.table.resolve(alias), solver.table.resolve(value));
            if !alias.has_var() && !value.has_var() {
                self.caches.revealed.borrow_mut().insert(alias, value);
            }
        }
        answer
    }

    /// `ty` for the concrete generic arguments `args`, with no alias left.
    pub fn instantiate(&self, ty: Ty, args: Args) -> Ty {
        let ty = ty.subst(args);
        if !ty.has_alias() {
            return ty;
        }
        let known = self.caches.revealed.borrow().get(&ty).copied();
        known.unwrap_or_else(|| {
            let normal = self.concretely(|solver| {
                let normal = solver.normalize(ty);
                solver.finished(normal)
            });
            self.caches.revealed.borrow_mut().insert(ty, normal);
            normal
        })
    }

    /// The signature of a concrete closure or function type.
    pub fn concrete_signature(&self, ty: Ty) -> Result<Signature, DeferredError> {
        let declared = match ty.head() {
            Head::Closure(owner, index) => self.body(owner)?.closures[index as usize].signature,
            Head::FnItem(def) => self.signature(def),
            Head::FnPtr if let Some(signature) = Signature::of_pointer(ty) => return Ok(signature),
            _ => {
                return Err(ty
                    .error()
                    .unwrap_or_else(|| DeferredError::invalid("this cannot be called")));
            }
        };
        Ok(declared.map(|part| self.instantiate(part, ty.args())))
    }

    /// The impl that provides the concrete `bound`.
    pub fn impl_for(&self, bound: TraitRef) -> Option<DefId> {
        match self.concretely(|solver| solver.select(bound)) {
            Selection::One(Source::Impl(def)) => Some(def),
            _ => None,
        }
    }

    /// Whether the concrete `ty` implements the trait `def`, which has no parameters.
    pub fn implements(&self, ty: Ty, def: DefId) -> bool {
        let args = intern_args(&[ty]);
        self.concretely(|solver| solver.allows(Predicate::Trait(TraitRef { def, args })))
    }

    /// Finds the code of `def`, through its impl if it is a trait's member.
    pub fn callee(&self, def: DefId, args: Args) -> Result<Callee, DeferredError> {
        if self.declaring_trait(def).is_none() {
            return Ok(Callee::Item(def, args));
        }
        let (bound, name) = (self.trait_ref_of(def, args), self.def(def).name);
        let find = |solver: &mut Solver| match solver.select(bound) {
            Selection::One(Source::Callable(_)) => Ok(Callee::Value(
                args[0],
                if name == "call_once" {
                    CallKind::Owned
                } else {
                    CallKind::Borrowed
                },
            )),
            Selection::One(Source::Copies) if name == "clone" => Ok(Callee::Clone(args[0])),
            Selection::One(Source::Bound(_)) if self.is_dispatchable(def) => Ok(Callee::Virtual),
            Selection::One(Source::Copies | Source::Bound(_)) => Ok(Callee::Item(def, args)),
            Selection::One(source @ Source::Impl(item)) => {
                let impl_args = solver
                    .confirm(source, bound)
                    .ok_or_else(|| self.missing_impl(bound))?;
                let impl_args = map_args(impl_args, |ty| solver.finished(ty));
                match self.assoc_item(item, name, Namespace::Value) {
                    Some(member) => Ok(Callee::Item(
                        member,
                        intern_args(&[impl_args, &args[bound.args.len()..]].concat()),
                    )),
                    None => {
                        let doubt = self
                            .unexpanded_assoc_items(item)
                            .or(self.def(item).attr_macro_error);
                        doubt.map_or(Ok(Callee::Item(def, args)), Err)
                    }
                }
            }
            Selection::Unknown(error) => Err(error),
            _ => Err(solver.guessed.unwrap_or_else(|| self.missing_impl(bound))),
        };
        self.caches
            .callees
            .try_get((def, args), || self.concretely(find))
    }

    /// The type that a concrete `impl Trait` stands for.
    pub(super) fn hidden_type(&self, opaque: Ty) -> Result<Ty, DeferredError> {
        let lost = || DeferredError::invalid("the type behind an `impl Trait` cannot be found");
        let (Head::Opaque(def), args) = opaque.parts() else {
            return Err(lost());
        };
        let mut function = def;
        while self.def(function).signature().is_none() {
            function = self.def(function).parent.ok_or_else(lost)?;
        }
        match self.callee(function, args)? {
            // A trait's method leaves the type to each impl, where it stands at the same place.
            Callee::Item(member, member_args) if member != function => {
                let actual = self.instantiate(self.signature(member).result, member_args);
                counterpart(self.signature(function).result, def, actual).ok_or_else(lost)
            }
            _ => Ok(self
                .body(function)?
                .hidden
                .iter()
                .find(|entry| entry.0 == def)
                .ok_or_else(lost)?
                .1
                .subst(args)),
        }
    }
}

/// The part of `actual` that stands where `declared` has the `impl Trait` `opaque`.
fn counterpart(declared: Ty, opaque: DefId, actual: Ty) -> Option<Ty> {
    if declared.head() == Head::Opaque(opaque) {
        return Some(actual);
    }
    let pairs = declared
        .args()
        .iter()
        .zip(actual.args())
        .filter(|_| declared.head() == actual.head());
    pairs
        .into_iter()
        .find_map(|(&declared, &actual)| counterpart(declared, opaque, actual))
}

impl Solver<'_> {
    /// `ty` once everything is solved; what is still open then is unknown.
    fn finished(&mut self, ty: Ty) -> Ty {
        self.solve();
        let ty = self.table.resolve(ty);
        let undecided = || self.program.unsettled(ty);
        if ty.has_var() {
            self.table
                .tainted
                .last()
                .map_or_else(undecided, |taint| taint.1)
                .into()
        } else {
            ty
        }
    }
}
