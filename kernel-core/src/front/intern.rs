//! Interned names and deferred errors, which are `Copy` and cheap to compare. A [`Name`] is rustc's
//! `Symbol`.
//!
//! The tables belong to the process, so they grow with the number of distinct values, not with the
//! number of compilations.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashSet;

use crate::ir::{Blame, Problem};

/// A set of values that live as long as the process.
pub struct Interner<T: ?Sized + 'static>(LazyLock<Mutex<FxHashSet<&'static T>>>);

impl<T: ?Sized + Eq + Hash> Interner<T> {
    pub const fn new() -> Self {
        Interner(LazyLock::new(Mutex::default))
    }

    /// Returns the single stored copy of `value`, and calls `store` to make it if there is none
    /// yet.
    pub fn intern(&self, value: &T, store: impl FnOnce() -> Box<T>) -> &'static T {
        let mut set = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        set.get::<T>(value.borrow()).copied().unwrap_or_else(|| {
            let stored = &*Box::leak(store());
            set.insert(stored);
            stored
        })
    }
}

/// An interned identifier.
#[derive(Clone, Copy, Eq)]
pub struct Name(&'static str);

impl Name {
    pub fn new(text: &str) -> Name {
        static NAMES: Interner<str> = Interner::new();
        Name(NAMES.intern(text, || text.into()))
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.0.as_ptr().addr());
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// The reason why some code cannot be compiled. It stays attached to that code, and is reported
/// only if the code survives constant folding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeferredError(pub &'static Problem);

impl DeferredError {
    fn new(message: String, help: Option<String>, blame: Blame) -> DeferredError {
        static ERRORS: Interner<Problem> = Interner::new();
        let problem = Problem {
            message,
            help,
            blame,
        };
        DeferredError(ERRORS.intern(&problem, || Box::new(problem.clone())))
    }

    /// An error for valid Rust that a device cannot run.
    pub fn device(message: impl Into<String>, help: impl Into<String>) -> DeferredError {
        DeferredError::new(message.into(), Some(help.into()), Blame::Device)
    }

    /// An error for valid Rust that only the host can run.
    pub fn host_only(message: impl Into<String>) -> DeferredError {
        DeferredError::device(message, "do this on the host, or under `if !is_device()`")
    }

    /// An error for code that exceeds one of the compiler's limits.
    pub fn limit(message: impl Into<String>) -> DeferredError {
        DeferredError::new(message.into(), None, Blame::Device)
    }

    /// An error for code that rustc probably rejects too.
    pub fn invalid(message: impl Into<String>) -> DeferredError {
        let help = "spelling out the types or paths here may help";
        DeferredError::new(message.into(), Some(help.to_owned()), Blame::Rustc)
    }

    /// An error for a name with several meanings. rustc rejects nearly all of those, and picks one
    /// arbitrarily for the rest.
    pub fn ambiguous(message: String) -> DeferredError {
        let help = "import the one that you mean by its name";
        DeferredError::new(message, Some(help.to_owned()), Blame::Rustc)
    }

    /// An error for a missing impl or method. Either rustc rejects the code too, or it knows of an
    /// impl that this compiler does not.
    pub fn unseen_impl(message: String) -> DeferredError {
        let help = "it may be a part of std with no device version, or come from a macro or a crate \
                    that cannot be read";
        DeferredError::new(message, Some(help.to_owned()), Blame::Rustc)
    }

    /// The same error, to be shown only if rustc accepts the crate.
    pub fn unless_rustc_fails(self) -> DeferredError {
        DeferredError::new(self.0.message.clone(), self.0.help.clone(), Blame::Rustc)
    }

    /// The same error, marked as a consequence of one that is reported elsewhere.
    pub fn consequence(self) -> DeferredError {
        DeferredError::new(
            self.0.message.clone(),
            self.0.help.clone(),
            Blame::Consequence,
        )
    }
}

impl From<&Problem> for DeferredError {
    fn from(problem: &Problem) -> DeferredError {
        DeferredError::new(problem.message.clone(), problem.help.clone(), problem.blame)
    }
}

impl From<syn::Error> for DeferredError {
    fn from(error: syn::Error) -> DeferredError {
        DeferredError::invalid(format!("the kernel compiler cannot parse this: {error}"))
    }
}
