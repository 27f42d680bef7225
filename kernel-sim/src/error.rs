//! Why a call to the simulator failed.

use crate::Fault;
use std::fmt;

/// Why a call to the simulator failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The PTX is malformed, or uses something that the simulator does not know.
    InvalidPtx {
        /// The line of the PTX text, from 1.
        line: u32,
        /// What is wrong there.
        message: String,
    },
    /// An address, size or launch shape that a driver would refuse.
    InvalidValue(String),
    /// The module has no kernel or variable of this name.
    NotFound(String),
    /// An allocation of this many bytes does not fit.
    OutOfMemory(u64),
    /// A kernel failed a check.
    Fault(Box<Fault>),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn ptx(line: u32, message: impl Into<String>) -> Self {
        let message = message.into();
        Error::InvalidPtx { line, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::InvalidPtx { line, message } => write!(f, "PTX line {line}: {message}"),
            Error::InvalidValue(message) => f.write_str(message),
            Error::NotFound(name) => write!(f, "the module has nothing named `{name}`"),
            Error::OutOfMemory(bytes) => write!(f, "no room for {bytes} more bytes"),
            Error::Fault(fault) => fault.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
