//! The traps that end a run of the interpreter.

use std::fmt;

use super::{MAX_DEPTH, MAX_MEMORY, MAX_STEPS};
use crate::ir::{GlobalId, LocationId, ProblemId};

/// A trap, and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvalError {
    /// What went wrong.
    pub trap: Trap,
    /// The innermost place outside the device library, if there is one.
    pub location: Option<LocationId>,
}

/// The reason why a run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trap {
    /// The code panicked with this message.
    Panic(String),
    /// It reached an `Unsupported` operation, whose problem has this message.
    Unsupported(ProblemId, String),
    /// It asked about a launch, or used shared memory or other threads.
    NeedsLaunch,
    /// It read from this symbol, which has no contents.
    ReadsSymbol(GlobalId),
    /// It did what this text says, which is undefined behaviour.
    Undefined(&'static str),
    /// It exceeded [`MAX_STEPS`].
    StepLimit,
    /// It exceeded [`MAX_MEMORY`].
    MemoryLimit,
    /// It exceeded [`MAX_DEPTH`].
    DepthLimit,
}

impl From<Trap> for EvalError {
    fn from(trap: Trap) -> EvalError {
        EvalError {
            trap,
            location: None,
        }
    }
}

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = "evaluating this constant";
        match &self.trap {
            Trap::Panic(message) => write!(f, "{subject} panicked: {message}"),
            Trap::Unsupported(_, message) => f.write_str(message),
            Trap::NeedsLaunch => write!(f, "{subject} needs a running kernel"),
            Trap::ReadsSymbol(_) => write!(f, "{subject} reads from a function or a vtable"),
            Trap::Undefined(what) => write!(f, "{subject} {what}"),
            Trap::StepLimit => write!(
                f,
                "{subject} takes more than the limit of {MAX_STEPS} steps"
            ),
            Trap::MemoryLimit => write!(
                f,
                "{subject} takes more than the limit of {} MiB",
                MAX_MEMORY >> 20
            ),
            Trap::DepthLimit => write!(
                f,
                "{subject} nests more than the limit of {MAX_DEPTH} calls"
            ),
        }
    }
}

impl std::error::Error for EvalError {}
