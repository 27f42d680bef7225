//! What is relied on to be absent from the output of a macro that cannot be expanded.
//!
//! Such a macro may write any impl for a type of its crate, and define any name in its module. Code that is
//! right only if it did not still compiles, and the kernel's stub has rustc confirm each absence.

use super::intern::{DeferredError, Name};
use super::names::{DefId, FailedMacro};
use super::program::Program;
use super::types::{Head, Mutability, Ty};
use crate::{MissingItem, NegativeAssumption};

/// What a type is taken to lack.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeAssumption {
    /// An impl of this trait, which has no parameters.
    NoImpl(DefId),
    /// An inherent function or constant.
    NoAssocItem(Name),
}

impl Program {
    /// A macro that may have given `ty` impls that are not known.
    pub fn unexpanded_macro_of(&self, ty: Ty) -> Option<FailedMacro> {
        match ty.head() {
            Head::Adt(adt) => self.unseen_impls(adt),
            _ => None,
        }
    }

    /// The error of an impl or member that none of `types` is seen to have.
    pub fn not_implemented(&self, message: String, types: &[Ty]) -> DeferredError {
        let cause = types.iter().find_map(|&ty| self.unexpanded_macro_of(ty));
        DeferredError::unseen_impl(match cause {
            Some(cause) => format!("{message}, and {}", cause.error.0.message),
            None => message,
        })
    }

    /// Notes that code relies on this, where [`Program::unexpanded_macro_of`] leaves it in doubt.
    pub fn assume(&self, ty: Ty, assumed: TypeAssumption) {
        let mut all = self.caches.assumed.borrow_mut();
        if !all.contains(&(ty, assumed)) {
            all.push((ty, assumed));
        }
    }

    /// Whether any kernel so far has relied on an absence. Only the first to do so has it confirmed.
    pub fn has_assumed(&self) -> bool {
        !self.caches.assumed.borrow().is_empty() || !self.assumed_names.borrow().is_empty()
    }

    /// What has been assumed since the last call, for a stub in `module` to confirm.
    pub(super) fn new_assumptions(
        &self,
        module: DefId,
    ) -> Result<Vec<NegativeAssumption>, DeferredError> {
        let assumed = self.caches.assumed.borrow().clone();
        let names = self.assumed_names.borrow().clone();
        let (old, old_names) = self.caches.confirmed.replace((assumed.len(), names.len()));
        let name_assumption = |(owner, missing, cause): &(DefId, MissingItem, DeferredError)| {
            Some(NegativeAssumption {
                owner: self.path_from(module, *owner)?,
                missing: missing.clone(),
                message: cause.0.message.clone(),
            })
        };
        let assumption = |&(ty, assumed): &(Ty, TypeAssumption)| {
            let failed = self.unexpanded_macro_of(ty).expect("it was in doubt");
            let (what, missing) = match assumed {
                TypeAssumption::NoImpl(of) => (
                    format!("an impl of `{}`", self.def(of).name),
                    self.path_from(module, of).map(MissingItem::Impl),
                ),
                TypeAssumption::NoAssocItem(name) => (
                    format!("its own `{name}`"),
                    Some(MissingItem::Member(name.to_string())),
                ),
            };
            let (shown, cause) = (self.show(ty), &failed.error.0.message);
            let place = self.position(failed.pos);
            let (owner, missing) = self.spelling(module, ty).zip(missing).ok_or_else(|| {
                DeferredError::device(
                    format!("the macro at {place} might give `{shown}` {what}, and {cause}"),
                    format!("make `{shown}` visible in the kernel's module, so that rustc can be asked, or move the macro to a module that cannot name it"),
                )
            })?;
            let message = format!("a macro gives `{shown}` {what}, and {cause} (at {place})");
            Ok(NegativeAssumption {
                owner,
                missing,
                message,
            })
        };
        let names = names[old_names..]
            .iter()
            .filter_map(name_assumption)
            .map(Ok);
        assumed[old..].iter().map(assumption).chain(names).collect()
    }

    /// `ty` as source text in `module`, with its lifetimes left out.
    fn spelling(&self, module: DefId, ty: Ty) -> Option<String> {
        let args = ty.args().iter().map(|&arg| self.spelling(module, arg));
        let args: Vec<_> = args.collect::<Option<_>>()?;
        Some(match ty.head() {
            Head::Adt(adt) => format!("{}<{}>", self.path_from(module, adt)?, args.join(",")),
            Head::Tuple => format!(
                "({})",
                String::from_iter(args.into_iter().map(|arg| arg + ","))
            ),
            Head::Array | Head::Slice => format!("[{}]", args.join(";")),
            Head::Ref(Mutability::Shared) => format!("&{}", args[0]),
            Head::Ref(Mutability::Mut) => format!("&mut {}", args[0]),
            Head::Const(_) | Head::Str => self.show(ty),
            _ => ty.is_primitive().then(|| self.show(ty))?,
        })
    }
}
