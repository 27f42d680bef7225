//! The errors that need neither the heap nor an operating system.

use crate::fmt::{self, Debug, Display, Formatter};

pub struct Error {
    kind: ErrorKind,
    /// Only the library's own errors have one.
    message: Option<&'static str>,
}

impl Error {
    pub(super) const SHORT_READ: Error =
        Error::with(ErrorKind::UnexpectedEof, "failed to fill whole buffer");
    pub(super) const SHORT_WRITE: Error =
        Error::with(ErrorKind::WriteZero, "failed to write whole buffer");
    pub(super) const BAD_SEEK: Error = Error::with(
        ErrorKind::InvalidInput,
        "invalid seek to a negative or overflowing position",
    );

    fn with(kind: ErrorKind, message: &'static str) -> Error {
        Error {
            kind,
            message: Some(message),
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    host_only! { downcast from_raw_os_error get_mut get_ref into_inner last_os_error new other raw_os_error }
}

/// std's error may own a box, so `needs_drop` must be true of this one too.
impl Drop for Error {
    fn drop(&mut self) {}
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Error {
        Error {
            kind,
            message: None,
        }
    }
}

impl Debug for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.message {
            Some(message) => f
                .debug_struct("Error")
                .field("kind", &self.kind)
                .field("message", message)
                .finish(),
            None => f.debug_tuple("Kind").field(&self.kind).finish(),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.message {
            Some(message) => f.pad(message),
            None => Display::fmt(&self.kind, f),
        }
    }
}

impl crate::error::Error for Error {}

macro_rules! kinds {
    ($($Kind:ident $text:literal)*) => {
        /// With std's unstable kinds, so that each has the host's discriminant.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum ErrorKind { $($Kind,)* }

        impl Display for ErrorKind {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                const TEXTS: &[&str] = &[$($text,)*];
                f.write_str(TEXTS[*self as usize])
            }
        }
    };
}

#[wanted_by(ErrorKind)]
kinds! {
    NotFound "entity not found"
    PermissionDenied "permission denied"
    ConnectionRefused "connection refused"
    ConnectionReset "connection reset"
    HostUnreachable "host unreachable"
    NetworkUnreachable "network unreachable"
    ConnectionAborted "connection aborted"
    NotConnected "not connected"
    AddrInUse "address in use"
    AddrNotAvailable "address not available"
    NetworkDown "network down"
    BrokenPipe "broken pipe"
    AlreadyExists "entity already exists"
    WouldBlock "operation would block"
    NotADirectory "not a directory"
    IsADirectory "is a directory"
    DirectoryNotEmpty "directory not empty"
    ReadOnlyFilesystem "read-only filesystem or storage medium"
    FilesystemLoop "filesystem loop or indirection limit (e.g. symlink loop)"
    StaleNetworkFileHandle "stale network file handle"
    InvalidInput "invalid input parameter"
    InvalidData "invalid data"
    TimedOut "timed out"
    WriteZero "write zero"
    StorageFull "no storage space"
    NotSeekable "seek on unseekable file"
    QuotaExceeded "quota exceeded"
    FileTooLarge "file too large"
    ResourceBusy "resource busy"
    ExecutableFileBusy "executable file busy"
    Deadlock "deadlock"
    CrossesDevices "cross-device link or rename"
    TooManyLinks "too many links"
    InvalidFilename "invalid filename"
    ArgumentListTooLong "argument list too long"
    Interrupted "operation interrupted"
    Unsupported "unsupported"
    UnexpectedEof "unexpected end of file"
    OutOfMemory "out of memory"
    InProgress "in progress"
    Other "other error"
    Uncategorized "uncategorized error"
}
