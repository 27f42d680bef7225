//! Chooses the version that a launch runs, and remembers why better ones could not.

use std::fmt;
use std::ops::Deref;

use kernel_abi::GuardStep;

use super::code::Code;
use super::version::Version;

/// The most guarded versions that a kernel has for one GPU: wide, guarded, likely and exact.
const MAX_GUARDED: usize = 4;

/// Why a guarded version cannot run a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rejection {
    /// The grid has too many blocks along y, and must be folded.
    TooTall,
    /// The launch fails the guard's condition at this position.
    Condition(u8),
}

/// The [`Version`] that a launch ran, to which this derefs, and the better ones that it could not.
///
/// Printing it gives both, with a line for each.
#[derive(Clone, Copy)]
pub struct LastLaunch {
    pub(crate) code: &'static Code,
    position: usize,
    /// For the versions just before the one that ran, in order. Earlier ones are for newer GPUs.
    rejections: [Option<Rejection>; MAX_GUARDED],
}

/// A version that a launch could not run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassedOver {
    /// The version.
    pub version: &'static Version,
    /// The first of its requirements that the launch did not meet, in the names of the kernel's
    /// parameters: `it needs x.len() >= threads.x + 1`.
    pub reason: String,
}

impl LastLaunch {
    /// The first version that a GPU of this `arch` can run, and that passes `test`.
    pub(crate) fn choose(
        code: &'static Code,
        arch: u32,
        test: impl Fn(&Version) -> Result<(), Rejection>,
    ) -> Option<LastLaunch> {
        let first = code
            .versions
            .iter()
            .position(|version| version.arch <= arch)?;
        let (mut position, mut rejections) = (first, [None; MAX_GUARDED]);
        // Each GPU's versions end with a general one, which passes every test.
        while let Err(rejection) = test(&code.versions[position]) {
            rejections[position - first] = Some(rejection);
            position += 1;
        }
        Some(LastLaunch {
            code,
            position,
            rejections,
        })
    }

    /// The version that ran.
    pub fn version(&self) -> &'static Version {
        &self.code.versions[self.position]
    }

    /// The versions that come before it in [`Image::versions`](super::Image::versions), best first.
    pub fn passed_over(&self) -> Vec<PassedOver> {
        let rejections = self.rejections.iter().flatten();
        let too_new = self.position - rejections.clone().count();
        let rejections = std::iter::repeat_n(None, too_new).chain(rejections.map(Some));
        let explain = |(version, rejection): (&'static Version, Option<&Rejection>)| {
            let needed = match rejection {
                None => format!("sm_{} or later", version.arch),
                Some(Rejection::TooTall) => {
                    format!("at most {} blocks along y", kernel_abi::MAX_GRID[1])
                }
                Some(&Rejection::Condition(position)) => {
                    GuardStep::describe(version.guard, self.code.param_names)
                        .swap_remove(position.into())
                }
            };
            let reason = format!("it needs {needed}");
            PassedOver { version, reason }
        };
        Vec::from_iter(self.code.versions.iter().zip(rejections).map(explain))
    }
}

impl Deref for LastLaunch {
    type Target = Version;

    fn deref(&self) -> &Version {
        self.version()
    }
}

impl fmt::Display for LastLaunch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kernel, name, arch) = (self.code.name, self.name(), self.arch());
        write!(f, "`{kernel}` ran its {name} version for sm_{arch}")?;
        (self.passed_over().iter()).try_for_each(|PassedOver { version, reason }| {
            write!(f, "\n  not the {} version: {reason}", version.name())
        })
    }
}

impl fmt::Debug for LastLaunch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LastLaunch")
            .field("version", self.version())
            .field("passed_over", &self.passed_over())
            .finish()
    }
}
