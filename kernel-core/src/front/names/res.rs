//! Namespaces, and what a name can resolve to, as in `rustc_hir::def`.
//!
//! rustc's `Res::Err` follows an error that was already reported. [`Res::Unavailable`] instead
//! carries its reason, which is reported only if a kernel depends on the name.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
    Macro,
}

/// The resolution of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Res {
    Def(DefId),
    /// Something with this name exists for rustc, or may, but this compiler does not have its
    /// definition.
    Unavailable(Unavailable, Name),
}

impl Res {
    pub(super) fn def(self) -> Option<DefId> {
        match self {
            Res::Def(def) => Some(def),
            Res::Unavailable(..) => None,
        }
    }
}

/// The reason why a definition is unavailable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unavailable {
    /// It is a part of std or the runtime that the device library lacks.
    Std,
    /// It is in an unreadable crate. The fields are its path, which starts with the crate's name,
    /// and the reason why the crate cannot be read.
    Crate(Name, Name),
    Error(DeferredError),
}

impl Unavailable {
    /// The root of the crate `name`, which cannot be read.
    pub(super) fn of_crate(name: Name, reason: &str) -> Res {
        Res::Unavailable(Unavailable::Crate(name, Name::new(reason)), name)
    }

    /// The error for a kernel that uses such a definition, whose name is `name`.
    pub fn error(self, name: Name) -> DeferredError {
        match self {
            Unavailable::Std => DeferredError::host_only(format!("`{name}` has no device version")),
            Unavailable::Crate(path, reason) => {
                let krate = crate_of(path);
                DeferredError::device(
                    format!("`{name}` is in the crate `{krate}`, which cannot be read: {reason}"),
                    unreadable_help(krate),
                )
            }
            Unavailable::Error(error) => error,
        }
    }

    /// The resolution of `name` inside the unavailable definition.
    pub(super) fn child(self, name: Name) -> Res {
        let why = match self {
            Unavailable::Crate(path, reason) => {
                Unavailable::Crate(Name::new(&format!("{path}::{name}")), reason)
            }
            why => why,
        };
        Res::Unavailable(why, name)
    }
}

/// The help message for a crate whose source cannot be read.
pub(super) fn unreadable_help(krate: &str) -> String {
    format!(
        "if that cannot be changed, add `kernel_rt::device_library!();` to the root of `{krate}`"
    )
}

/// The name of the crate that `path` starts with.
fn crate_of(path: Name) -> &'static str {
    path.as_str().split("::").next().unwrap_or_default()
}

/// A name's resolution in a module, and its visibility.
pub(super) type Binding = (Res, Visibility);

pub(super) fn public(res: Res) -> Binding {
    (res, Visibility::Public)
}
