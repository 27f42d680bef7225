//! What can go wrong on the host, and what a kernel's panic becomes.

use std::fmt;

use kernel_sim::Fault;

use crate::in_kernel::index::Dim3;

/// Why a device could not be opened, or could not do what was asked.
///
/// `Debug` prints the same text as `Display`, so an error returned from `main` reads well.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No kind of device has this name.
    UnknownDevice {
        /// The name that was asked for.
        name: String,
    },
    /// A GPU was asked for, and the machine has no such GPU or no driver.
    NoGpu {
        /// What is missing.
        reason: String,
    },
    /// The driver is there, but a call to it failed.
    Driver {
        /// The driver's function.
        call: &'static str,
        /// Its result code, or 0 if it could not be called.
        code: u32,
        /// What the driver says of it.
        message: String,
    },
    /// The device has no room for an allocation, or the host has none for a copy or for a launch on it.
    OutOfMemory {
        /// The size that was asked for; `usize::MAX` if it overflows.
        bytes: usize,
    },
    /// The GPU has no room for the stacks of a recursive kernel.
    OutOfStackMemory {
        /// The stack of one thread.
        bytes_each: usize,
        /// The threads that the GPU can hold, for all of which the driver reserves a stack.
        threads: usize,
    },
    /// The host has no room for more pinned memory.
    OutOfPinnedMemory {
        /// The size that was asked for; `usize::MAX` if it overflows.
        bytes: usize,
    },
    /// The buffers of a copy differ in length.
    BufferCopyLength {
        /// Elements in the source.
        from: usize,
        /// Elements in the destination.
        to: usize,
    },
    /// A stream was given memory that another device made.
    ForeignMemory {
        /// The method that was called.
        call: &'static str,
    },
    /// A host slice and a buffer differ in length.
    CopyLength {
        /// Elements on the host.
        host: usize,
        /// Elements on the device.
        device: usize,
    },
    /// A launch was given a buffer of another device.
    WrongDevice {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter's name.
        parameter: &'static str,
    },
    /// A buffer's length does not suit its parameter and the number of threads.
    BufferLength {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter's name.
        parameter: &'static str,
        /// The buffer's length.
        len: usize,
        /// The launch's threads.
        threads: usize,
        /// What the parameter needs.
        needs: &'static str,
    },
    /// A launch's shape does not suit the kernel, or is past a limit.
    Shape {
        /// The kernel's name.
        kernel: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// The device lacks something that a kernel or a buffer needs.
    Unsupported {
        /// What it lacks.
        reason: String,
    },
    /// A thread of a kernel panicked. The device is still usable.
    Panic(Box<Panic>),
    /// A kernel failed one of the checks of `sim`, which ended the launch. The device is still usable.
    Fault(Box<Fault>),
}

/// A panic in a kernel. If several threads panic, this is one of them.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The message, as rustc's build words it.
    pub message: String,
    /// The source file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// The thread's `global_idx()`.
    pub thread: Dim3,
    /// In a debug build, the inlined calls that led to it, innermost first, as `function at position`.
    /// It is empty on `reference`, and takes no part in comparisons.
    pub backtrace: &'static [&'static str],
}

impl PartialEq for Panic {
    fn eq(&self, other: &Panic) -> bool {
        let location = |panic: &Panic| (panic.kernel, panic.line, panic.column, panic.thread);
        location(self) == location(other)
            && self.file == other.file
            && self.message == other.message
    }
}

impl Panic {
    /// The file of a panic whose location was lost.
    pub(crate) const UNKNOWN_FILE: &str = "<unknown>";
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Dim3 { x, y, z } = self.thread;
        write!(
            f,
            "thread ({x}, {y}, {z}) of kernel `{}` panicked at {}:{}:{}:\n{}",
            self.kernel, self.file, self.line, self.column, self.message
        )?;
        self.backtrace
            .iter()
            .try_for_each(|frame| write!(f, "\n  in {frame}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownDevice { name } => write!(
                f,
                "there is no device named `{name}`; the names are `cuda`, `cuda:N`, `cpu`, `cpu:avx2`, \
                 `cpu:baseline`, `cpu:rustc`, `sim`, `sim:sm_N` and `reference`"
            ),
            Error::NoGpu { reason } => write!(f, "no CUDA GPU is available: {reason}"),
            Error::Driver { call, message, .. } => {
                write!(f, "the CUDA driver failed in {call}: {message}")
            }
            Error::OutOfStackMemory {
                bytes_each,
                threads,
            } => write!(
                f,
                "the GPU has no room for a recursive kernel's stack of {bytes_each} bytes, which the driver reserves \
                 for each of {threads} threads; make the recursive functions' locals smaller, use a loop, or drop buffers"
            ),
            Error::OutOfMemory { bytes } => write!(
                f,
                "the device or the host is out of memory for {bytes} bytes; drop other buffers or work in parts"
            ),
            Error::OutOfPinnedMemory { bytes } => write!(
                f,
                "the host cannot pin {bytes} bytes more; drop other pinned memory, or copy in parts through less"
            ),
            Error::BufferCopyLength { from, to } => write!(
                f,
                "cannot copy a buffer of length {from} to one of length {to}"
            ),
            Error::ForeignMemory { call } => write!(
                f,
                "`{call}` was given memory of another device; call it on the `Device` that made the memory, \
                 or on a stream of that"
            ),
            Error::CopyLength { host, device } => write!(
                f,
                "cannot copy between a host slice of length {host} and a buffer of length {device}"
            ),
            Error::WrongDevice { kernel, parameter } => write!(
                f,
                "the buffer for `{parameter}` of kernel `{kernel}` belongs to another device; \
                 launch on the `Device` that made it, or on a clone of that"
            ),
            Error::BufferLength {
                kernel,
                parameter,
                len,
                threads,
                needs,
            } => write!(
                f,
                "the buffer for `{parameter}` of kernel `{kernel}` has length {len}, \
                 but it needs {needs}, and the launch has {threads} threads"
            ),
            Error::Shape { kernel, reason } => {
                write!(f, "cannot launch kernel `{kernel}`: {reason}")
            }
            Error::Unsupported { reason } => f.write_str(reason),
            Error::Panic(panic) => panic.fmt(f),
            Error::Fault(fault) => fault.fmt(f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn unsupported(reason: impl Into<String>) -> Error {
        let reason = reason.into();
        Error::Unsupported { reason }
    }

    /// The driver's result code, if the driver failed.
    pub(crate) fn driver_code(&self) -> Option<u32> {
        match *self {
            Error::Driver { code, .. } => Some(code),
            _ => None,
        }
    }
}

impl std::error::Error for Error {}

impl From<Panic> for Error {
    fn from(panic: Panic) -> Error {
        Error::Panic(Box::new(panic))
    }
}
