//! One version of a kernel's GPU code.

use std::ffi::CStr;
use std::fmt;

use kernel_abi::{GuardStep, Spread, Stack};

/// A kernel's GPU code for some GPUs, and perhaps only for some launches.
///
/// All versions of a kernel give the same results, except as `arch()` makes them differ.
// The fields are public only so that stubs can fill them.
pub struct Version {
    /// It ends in a NUL, so that tools can find its end in a binary.
    #[doc(hidden)]
    pub ptx: &'static CStr,
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub entry: &'static str,
    #[doc(hidden)]
    pub arch: u32,
    #[doc(hidden)]
    pub guard: &'static [GuardStep],
    /// Each GPU thread runs this many of the launch's threads, which are adjacent in x.
    #[doc(hidden)]
    pub coarsening: usize,
    /// The stack that a GPU thread needs, if the kernel recurses and so the driver cannot tell.
    #[doc(hidden)]
    pub stack: Option<Stack>,
    /// The dynamic shared memory that it takes for arrays that are too large to be static.
    #[doc(hidden)]
    pub moved_shared_bytes: usize,
    #[doc(hidden)]
    pub may_panic: bool,
    #[doc(hidden)]
    pub spread: Option<Spread>,
    #[doc(hidden)]
    pub passed_over: &'static [PassedOver],
}

/// A version that a launch could not run.
#[derive(Debug)]
#[non_exhaustive]
pub struct PassedOver {
    /// The version.
    pub version: &'static Version,
    /// The first of its requirements that the launch did not meet, in the names of the kernel's
    /// parameters: `it needs x.len() >= threads.x + 1`.
    pub reason: String,
}

impl Version {
    /// The code.
    pub fn ptx(&self) -> &'static str {
        self.ptx.to_str().expect("the compiler writes PTX as text")
    }

    /// What kind of version it is: `wide`, `guarded`, `likely`, `exact` or `general`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of the entry in [`Version::ptx`].
    pub fn entry(&self) -> &'static str {
        self.entry
    }

    /// The GPU that it was compiled for, which is the lowest that runs it: 90 for `sm_90`.
    pub fn arch(&self) -> u32 {
        self.arch
    }

    /// Whether it runs only those launches whose sizes and arguments pass a test on the host.
    pub fn is_guarded(&self) -> bool {
        !self.guard.is_empty()
    }

    /// Whether a panic remains in it.
    pub fn may_panic(&self) -> bool {
        self.may_panic
    }

    /// If this came from [`Device::last_launch`](crate::Device::last_launch), the better versions that
    /// the launch could not run, best first.
    pub fn passed_over(&self) -> &'static [PassedOver] {
        self.passed_over
    }
}

/// A line for the version, and one for each that was passed over.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the {} version of `{}`, for sm_{}",
            self.name, self.entry, self.arch
        )?;
        (self.passed_over.iter()).try_for_each(|PassedOver { version, reason }| {
            write!(f, "\n  not the {} version: {reason}", version.name)
        })
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Version")
            .field("name", &self.name)
            .field("entry", &self.entry)
            .field("arch", &self.arch)
            .field("is_guarded", &self.is_guarded())
            .field("passed_over", &self.passed_over)
            .finish_non_exhaustive()
    }
}
