//! What a name can refer to.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
    Macro,
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Res {
    Def(DefId),
    /// Something with this name whose definition is out of sight.
    Unavailable(Unavailable, Name),
}

/// Why a definition is out of sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unavailable {
    /// It is a part of std or the runtime that the device library lacks.
    Std,
    /// It has this path, from the name of a crate that cannot be read for this reason.
    Crate(Name, Name),
    Error(DeferredError),
}

impl Unavailable {
    /// The root of the crate `name`, which cannot be read.
    pub(super) fn of_crate(name: Name, reason: &str) -> Res {
        Res::Unavailable(Unavailable::Crate(name, Name::new(reason)), name)
    }

    /// What to say when a kernel uses such a definition, called `name`.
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

    /// The same for something called `name` inside it.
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

/// What to do about a crate whose source cannot be read.
pub(super) fn unreadable_help(krate: &str) -> String {
    format!(
        "if that cannot be changed, add `kernel_rt::device_library!();` to the root of `{krate}`"
    )
}

/// The crate that a foreign path starts with.
fn crate_of(path: Name) -> &'static str {
    path.as_str().split("::").next().unwrap_or_default()
}
