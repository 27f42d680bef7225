//! Deferred errors, which are interned so that they are `Copy`.
//!
//! rustc emits an error at once, and then marks the code with an `ErrorGuaranteed`. Here the code
//! carries the error itself, because an error in code that is folded away is never reported.

use super::intern::Interner;
use crate::ir::{Blame, Problem};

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
    pub fn missing_impl(message: String) -> DeferredError {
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
