//! What is relied on to be absent from the output of a macro that cannot be expanded.
//!
//! Such a macro may write any impl for a type of its crate, and define any name in its module. Code that is
//! right only if it did not still compiles, and the kernel's stub has rustc confirm each absence.

use super::intern::{DeferredError, Name};
use super::names::{DefId, FailedMacro};
use super::program::Program;
use super::types::{Head, Mutability, Ty};
use crate::{Absence, Absent};

/// What a type is taken to lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Lack {
    /// An impl of this trait, which has no parameters.
    Impl(DefId),
    /// An inherent function or constant.
    Member(Name),
}

impl Program {
    /// A macro that may have given `ty` impls that are not known.
    pub fn unseen_impls_of(&self, ty: Ty) -> Option<FailedMacro> {
        match ty.head() {
            Head::Adt(adt) => self.unseen_impls(adt),
            _ => None,
        }
    }

    /// The error of an impl or member that none of `types` is seen to have.
    pub fn not_implemented(&self, message: String, types: &[Ty]) -> DeferredError {
        let cause = types.iter().find_map(|&ty| self.unseen_impls_of(ty));
        DeferredError::unseen_impl(match cause {
            Some(cause) => format!("{message}, and {}", cause.error.0.message),
            None => message,
        })
    }

    /// Notes that code relies on this, where [`Program::unseen_impls_of`] leaves it in doubt.
    pub fn assume(&self, ty: Ty, lack: Lack) {
        let mut assumed = self.caches.assumed.borrow_mut();
        if !assumed.contains(&(ty, lack)) {
            assumed.push((ty, lack));
        }
    }

    /// Whether any kernel so far has relied on an absence. Only the first to do so has it confirmed.
    pub fn has_assumed(&self) -> bool {
        !self.caches.assumed.borrow().is_empty() || !self.assumed_names.borrow().is_empty()
    }

    /// What has been assumed since the last call, for a stub in `module` to confirm.
    pub(super) fn new_absences(&self, module: DefId) -> Result<Vec<Absence>, DeferredError> {
        let assumed = self.caches.assumed.borrow().clone();
        let names = self.assumed_names.borrow().clone();
        let (old, old_names) = self.caches.confirmed.replace((assumed.len(), names.len()));
        let name_absence = |(owner, absent, cause): &(DefId, Absent, DeferredError)| {
            Some(Absence {
                owner: self.path_from(module, *owner)?,
                absent: absent.clone(),
                message: cause.0.message.clone(),
            })
        };
        let absence = |&(ty, lack): &(Ty, Lack)| {
            let failed = self.unseen_impls_of(ty).expect("it was in doubt");
            let (what, absent) = match lack {
                Lack::Impl(of) => (
                    format!("an impl of `{}`", self.def(of).name),
                    self.path_from(module, of).map(Absent::Impl),
                ),
                Lack::Member(name) => (
                    format!("its own `{name}`"),
                    Some(Absent::Member(name.to_string())),
                ),
            };
            let (shown, cause) = (self.show(ty), &failed.error.0.message);
            let place = self.position(failed.pos);
            let (owner, absent) = self.spelling(module, ty).zip(absent).ok_or_else(|| {
                DeferredError::device(
                    format!("the macro at {place} might give `{shown}` {what}, and {cause}"),
                    format!("make `{shown}` visible in the kernel's module, so that rustc can be asked, or move the macro to a module that cannot name it"),
                )
            })?;
            let message = format!("a macro gives `{shown}` {what}, and {cause} (at {place})");
            Ok(Absence {
                owner,
                absent,
                message,
            })
        };
        let names = names[old_names..].iter().filter_map(name_absence).map(Ok);
        assumed[old..].iter().map(absence).chain(names).collect()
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
