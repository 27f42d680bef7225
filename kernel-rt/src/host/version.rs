//! The versions of a kernel's GPU code, and the choice among them.

use std::ffi::CStr;
use std::fmt;

use crate::host::launch::{Geometry, Spread};

/// The most steps that a guard has: `MAX_GUARD_STEPS` in the compiler.
const MAX_STEPS: usize = 256;

/// A kernel's GPU code for some GPUs, and perhaps only for some launches.
///
/// All versions of a kernel give the same results, except as `arch()` makes them differ.
pub struct Version {
    /// Ends in a NUL, so that tools can find where it ends in a binary.
    ptx: &'static CStr,
    entry: &'static str,
    arch: u32,
    guard: &'static [Step],
    /// How many neighbouring threads of the launch, along x, each GPU thread stands for.
    threads_each: usize,
    /// The stack that a GPU thread needs, where the driver cannot work it out.
    pub(crate) stack: Option<Stack>,
    /// The dynamic shared memory that it takes for arrays that are too large to be static.
    pub(crate) moved_shared_bytes: usize,
    may_panic: bool,
    pub(crate) spread: Option<Spread>,
}

/// What a thread of a recursive kernel needs, in bytes: `Stack` in the compiler.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Stack {
    pub fixed: usize,
    pub least: usize,
    pub most: usize,
}

/// One step of a guard: `GuardStep` in the compiler.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Step {
    Constant(i64),
    Unsigned { offset: u16, bytes: u8 },
    Signed { offset: u16, bytes: u8 },
    BlockDim(u8),
    GridDim(u8),
    DynamicSharedBytes,
    Add(u8, u8),
    Sub(u8, u8),
    Mul(u8, u8),
    Div(u8, u8),
    Min(u8, u8),
    Max(u8, u8),
    Require(u8),
}

impl Version {
    #[doc(hidden)]
    pub const fn new(
        ptx: &'static CStr,
        entry: &'static str,
        arch: u32,
        guard: &'static [Step],
        threads_each: usize,
        stack: Option<Stack>,
        may_panic: bool,
    ) -> Version {
        assert!(guard.len() <= MAX_STEPS);
        Version {
            ptx,
            entry,
            arch,
            guard,
            threads_each,
            stack,
            moved_shared_bytes: 0,
            may_panic,
            spread: None,
        }
    }

    #[doc(hidden)]
    pub const fn spread(mut self, spread: Spread) -> Version {
        self.spread = Some(spread);
        self
    }

    #[doc(hidden)]
    pub const fn moved_shared_bytes(mut self, bytes: usize) -> Version {
        self.moved_shared_bytes = bytes;
        self
    }

    /// The code.
    pub fn ptx(&self) -> &'static str {
        self.ptx.to_str().expect("the compiler writes PTX as text")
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

    /// Whether it can run the launch that has this parameter block, on a GPU of that `arch`.
    pub(crate) fn serves(&self, arch: u32, params: &[u8], geometry: &Geometry) -> bool {
        let geometry = self.widen(*geometry);
        self.arch <= arch
            && !(self.is_guarded() && geometry.needs_folding())
            && evaluate(self.guard, params, &geometry).is_some()
    }

    fn widen(&self, geometry: Geometry) -> Geometry {
        self.spread
            .map_or(geometry, |spread| spread.widen(geometry))
    }

    /// The blocks and the dynamic shared memory that it needs for a launch.
    pub(crate) fn cover(&self, geometry: Geometry) -> Geometry {
        let mut geometry = self.widen(geometry);
        geometry.grid.x = geometry.grid.x.div_ceil(self.threads_each);
        geometry.dynamic_shared_bytes += self.moved_shared_bytes;
        geometry
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Version")
            .field("entry", &self.entry)
            .field("arch", &self.arch)
            .field("is_guarded", &self.is_guarded())
            .finish_non_exhaustive()
    }
}

/// Gives `None` if the guard fails.
fn evaluate(guard: &[Step], params: &[u8], geometry: &Geometry) -> Option<()> {
    let read = |offset: u16, bytes: u8| {
        let field = &params[offset.into()..][..bytes.into()];
        field
            .iter()
            .rfold(0u64, |high, &byte| high << 8 | u64::from(byte))
    };
    let mut values = [0i64; MAX_STEPS];
    for (position, &step) in guard.iter().enumerate() {
        let of = |step: u8| values[usize::from(step)];
        values[position] = match step {
            Step::Constant(value) => value,
            Step::Unsigned { offset, bytes } => read(offset, bytes).try_into().ok()?,
            Step::Signed { offset, bytes } => {
                let unused = 64 - 8 * bytes;
                (read(offset, bytes) << unused) as i64 >> unused
            }
            Step::BlockDim(axis) => geometry.block.to_array()[usize::from(axis)] as i64,
            Step::GridDim(axis) => geometry.grid.to_array()[usize::from(axis)] as i64,
            Step::DynamicSharedBytes => geometry.dynamic_shared_bytes as i64,
            Step::Add(a, b) => of(a).checked_add(of(b))?,
            Step::Sub(a, b) => of(a).checked_sub(of(b))?,
            Step::Mul(a, b) => of(a).checked_mul(of(b))?,
            Step::Div(a, b) if of(b) > 0 => of(a).div_euclid(of(b)),
            Step::Div(..) => 0,
            Step::Min(a, b) => of(a).min(of(b)),
            Step::Max(a, b) => of(a).max(of(b)),
            Step::Require(a) => (of(a) >= 0).then_some(0)?,
        };
    }
    Some(())
}
