//! Negative assumptions: what a macro that cannot be expanded is assumed not to have defined.
//!
//! Such a macro may write any impl for a type of its crate, and define any name in its module.
//! Refusing every kernel near one would refuse too much. So code that is right only if, say, a
//! failed derive wrote no `Drop` impl still compiles, and the kernel's stub has rustc confirm the
//! assumption. rustc has no counterpart, because it can expand every macro.

use std::cell::{Cell, RefCell};

use super::error::DeferredError;
use super::intern::Name;
use super::names::{AssumedName, DefId, FailedMacro};
use super::program::Program;
use super::types::{Head, Mutability, Ty};
use crate::{MissingItem, NegativeAssumption};

/// Something that a type is assumed not to have.
#[derive(Clone, Copy, PartialEq)]
pub enum TypeAssumption {
    /// An impl of this trait, which has no parameters.
    NoImpl(DefId),
    /// An inherent function or constant.
    NoAssocItem(Name),
}

/// What the kernels so far have assumed.
#[derive(Default)]
pub struct Tables {
    assumed: RefCell<Vec<(Ty, TypeAssumption)>>,
    /// How many of `assumed`, and of the assumed names, earlier kernels have had confirmed.
    confirmed: Cell<(usize, usize)>,
}

impl Program {
    /// An unexpanded macro that may have written impls for `ty`.
    pub fn unexpanded_macro_of(&self, ty: Ty) -> Option<FailedMacro> {
        match ty.head() {
            Head::Adt(adt) => self.unexpanded_macro_near(adt),
            _ => None,
        }
    }

    /// An unexpanded macro that may have implemented a trait for `ty`, or for references to it.
    pub fn unexpanded_macro_for_impl(&self, trait_def: DefId, ty: Ty) -> Option<FailedMacro> {
        if let Some(referent) = ty.referent() {
            return self.unexpanded_macro_for_impl(trait_def, referent);
        }
        // By the orphan rule, the impl is in the trait's crate or in the type's. A macro in the
        // trait's crate must be able to name the trait.
        let in_other_crate =
            matches!(ty.head(), Head::Adt(adt) if self.def(adt).krate != self.def(trait_def).krate);
        (self.unexpanded_macro_near(trait_def))
            .or_else(|| self.unexpanded_macro_of(ty).filter(|_| in_other_crate))
    }

    /// The error for an impl or associated item that none of `types` is known to have.
    pub fn not_implemented(&self, message: String, types: &[Ty]) -> DeferredError {
        let cause = types.iter().find_map(|&ty| self.unexpanded_macro_of(ty));
        DeferredError::missing_impl(match cause {
            Some(cause) => format!("{message}, and {}", cause.error.0.message),
            None => message,
        })
    }

    /// Records that compiled code relies on `assumed`, which an unexpanded macro may have made
    /// false.
    pub fn assume(&self, ty: Ty, assumed: TypeAssumption) {
        let mut all = self.tables().assumptions.assumed.borrow_mut();
        if !all.contains(&(ty, assumed)) {
            all.push((ty, assumed));
        }
    }

    /// Whether any kernel so far has relied on an assumption. Only the first kernel to rely on one
    /// has it confirmed.
    pub fn has_assumed(&self) -> bool {
        !self.tables().assumptions.assumed.borrow().is_empty() || !self.assumed_names().is_empty()
    }

    /// The assumptions made since the last call, written so that a stub in `module` can confirm
    /// them.
    pub(super) fn new_assumptions(
        &self,
        module: DefId,
    ) -> Result<Vec<NegativeAssumption>, DeferredError> {
        let assumed = self.tables().assumptions.assumed.borrow().clone();
        let names = self.assumed_names();
        let (old, old_names) = self
            .tables()
            .assumptions
            .confirmed
            .replace((assumed.len(), names.len()));
        let name_assumption = |(owner, missing, cause): &AssumedName| {
            Some(NegativeAssumption {
                owner: self.path_from(module, *owner)?,
                missing: missing.clone(),
                message: cause.0.message.clone(),
            })
        };
        let assumption = |&(ty, assumed): &(Ty, TypeAssumption)| {
            let for_impl = match assumed {
                TypeAssumption::NoImpl(of) => self.unexpanded_macro_for_impl(of, ty),
                TypeAssumption::NoAssocItem(_) => None,
            };
            let failed =
                (for_impl.or(self.unexpanded_macro_of(ty))).expect("an assumption has its macro");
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

    /// Writes `ty` as source text that is valid in `module`, without its lifetimes. Fails if it
    /// cannot be named there.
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
