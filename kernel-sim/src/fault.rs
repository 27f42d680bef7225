//! The report of a failed check.

use std::fmt;

/// Which faults end a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checks {
    /// Every one that the simulator can find.
    #[default]
    All,
    /// Only those that would stop or hang a GPU. A race, a read of unwritten shared memory or of an
    /// unfinished copy, or a shuffle from an ended lane gives some value, and threads may meet at
    /// different barriers.
    Fatal,
}

/// The check that a kernel failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access outside every allocation, variable or stack frame of its state space.
    OutOfBounds,
    /// An address that is not a multiple of the access's size.
    Misaligned,
    /// An access to an allocation that was freed.
    UseAfterFree,
    /// A store to constant memory or to a kernel's parameters.
    ReadOnly,
    /// Two unordered accesses to one place, of which one writes and one is not atomic.
    Race,
    /// A read of shared memory that the block has not written.
    UnwrittenShared,
    /// Threads met at different barriers, or a warp operation left out a lane that ran it.
    MismatchedBarrier,
    /// A shuffle read a lane that has ended or takes no part.
    ShuffleFromEndedLane,
    /// Every thread that is left waits for something that cannot happen.
    Deadlock,
    /// Calls are nested too deeply.
    StackOverflow,
    /// A `trap` instruction, or a jump or call to nowhere.
    Trap,
    /// The launch ran past [`Gpu::set_instruction_limit`](crate::Gpu::set_instruction_limit).
    InstructionLimit,
    /// A matrix instruction that some lanes of the warp do not run.
    PartialWarp,
    /// An access to where an asynchronous copy is going, or a change to its source, before the wait for it.
    UnfinishedCopy,
    /// An atomic access to a thread's own stack, which PTX leaves undefined.
    LocalAtomic,
}

/// A failed check, which ended its launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Which check failed.
    pub kind: FaultKind,
    /// The entry's name in the PTX.
    pub kernel: String,
    /// The particulars, such as the address.
    pub detail: String,
    /// The threads involved. A race has the later access first, then the earlier one.
    pub sites: Vec<Site>,
}

/// What one thread was doing, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// A few words such as "write" or "wait at a barrier".
    pub action: &'static str,
    /// The block's index in the grid.
    pub block: [u32; 3],
    /// The thread's index in its block.
    pub thread: [u32; 3],
    /// The instruction's line in the PTX text.
    pub ptx_line: u32,
    /// The source position and then its known callers. Empty if the PTX has no line information.
    pub source: Vec<SourceLine>,
}

/// A position in the source that the PTX was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// The path, as the compiler wrote it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if unknown.
    pub column: u32,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FaultKind::OutOfBounds => "out-of-bounds access",
            FaultKind::Misaligned => "misaligned access",
            FaultKind::UseAfterFree => "use after free",
            FaultKind::ReadOnly => "write to read-only memory",
            FaultKind::Race => "data race",
            FaultKind::UnwrittenShared => "read of unwritten shared memory",
            FaultKind::MismatchedBarrier => "mismatched barrier",
            FaultKind::ShuffleFromEndedLane => "shuffle from an ended lane",
            FaultKind::Deadlock => "deadlock",
            FaultKind::StackOverflow => "stack overflow",
            FaultKind::Trap => "trap",
            FaultKind::InstructionLimit => "instruction limit reached",
            FaultKind::PartialWarp => "matrix instruction in part of a warp",
            FaultKind::UnfinishedCopy => "copy that was not waited for",
            FaultKind::LocalAtomic => "atomic access to local memory",
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} in kernel `{}`: {}",
            self.kind, self.kernel, self.detail
        )?;
        self.sites
            .iter()
            .try_for_each(|site| write!(f, "\n  {site}"))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Site {
            action,
            block,
            thread,
            ptx_line,
            source,
        } = self;
        write!(f, "{action} by thread {thread:?} of block {block:?} at ")?;
        let Some((innermost, callers)) = source.split_first() else {
            return write!(f, "PTX line {ptx_line}");
        };
        write!(f, "{innermost} (PTX line {ptx_line})")?;
        callers
            .iter()
            .try_for_each(|caller| write!(f, "\n    called from {caller}"))
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl std::error::Error for Fault {}
