//! Errors and remarks.

use std::fmt;

use crate::stored::Stored;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Stored)]
pub struct Position {
    /// The path, as rustc names it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One function on the way from a kernel to an error.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Stored)]
pub struct Frame {
    /// The function's name.
    pub function: String,
    /// Where it calls the next function or, in the last frame, where the error is.
    pub position: Position,
    /// In an error, the name and version of the dependency that this position is in.
    pub dependency: Option<String>,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.function)?;
        if let Some(dependency) = &self.dependency {
            write!(f, " of {dependency}")?;
        }
        write!(f, " at {}", self.position)
    }
}

/// Why a kernel does not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The cause, as a clause without a full stop.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The calls that lead to the error, from the kernel inward. Empty for the kernel as a whole.
    pub frames: Vec<Frame>,
    /// Whether this is probably invalid Rust, so that rustc's own error is the one to show.
    pub defers_to_rustc: bool,
}

impl Diagnostic {
    /// An error about the kernel as a whole.
    pub fn new(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            message: message.into(),
            help: None,
            frames: Vec::new(),
            defers_to_rustc: false,
        }
    }

    /// An error that no kernel should be able to cause.
    pub(crate) fn internal(message: String) -> Diagnostic {
        Diagnostic {
            help: Some("this is a bug in the kernel compiler; please report it".to_owned()),
            ..Diagnostic::new(message)
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for frame in &self.frames {
            write!(f, "\n  in {frame}")?;
        }
        self.help
            .iter()
            .try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// Something that the compiler did or declined to do.
#[derive(Clone, Debug, PartialEq, Eq, Stored)]
pub struct Remark {
    /// The pass that speaks.
    pub pass: &'static str,
    /// The code that it speaks of.
    pub position: Option<Position>,
    /// What happened, and why.
    pub message: String,
}
