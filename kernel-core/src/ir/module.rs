//! A module: functions and all that they refer to.

use std::sync::Arc;

use la_arena::{Arena, Idx};

use super::{Function, Type};
use crate::stored::Stored;

/// Names a function of a module.
pub type FuncId = Idx<Function>;
/// Names a global of a module.
pub type GlobalId = Idx<Global>;
/// Names a place in the source.
pub type LocationId = Idx<Location>;
/// Names a place in the source together with the calls that it was inlined through.
pub type SiteId = Idx<Site>;
/// Names a panic message.
pub type MessageId = Idx<Message>;
/// Names something that a device cannot do.
pub type ProblemId = Idx<Problem>;

/// Functions and their data. Entries that nothing reaches may stay in the arenas.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Module {
    pub functions: Arena<Function>,
    pub globals: Arena<Global>,
    pub locations: Arena<Location>,
    pub sites: Arena<Site>,
    pub messages: Arena<Message>,
    pub problems: Arena<Problem>,
    /// Whether it has `unsafe` code from outside the device library. An access may then be valid for
    /// reasons that the passes cannot see.
    pub has_unsafe_code: bool,
}

/// A module with an entry point that each thread runs.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The code.
    pub module: Module,
    /// Has one parameter for each of `params`, returns nothing, and is called by no function.
    pub entry: FuncId,
    /// What the host passes, after the header of [`crate::abi`].
    pub params: Vec<KernelParam>,
}

/// One parameter of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelParam {
    /// A number; never `Bool`, `I128` or `Ptr`.
    Scalar(Type),
    /// Bytes passed by value, never none. The entry function gets their address and only reads it.
    #[allow(missing_docs)]
    Bytes { size: u64, align: u64 },
    /// An address in device memory, aligned to `align`.
    #[allow(missing_docs)]
    Buffer { sharing: Sharing, align: u64 },
}

/// Who may touch a buffer during a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Nobody writes it.
    ReadOnly,
    /// Only this parameter reaches it, and no two threads touch one byte that either writes.
    Partitioned,
    /// Threads may see each other's writes, and other parameters may reach it.
    Shared,
}

/// The alignment of block memory.
pub const SHARED_ALIGN: u64 = 16;

/// Memory that outlives calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Global {
    /// Read-only data.
    Constant(Data),
    /// Memory of each block, aligned to [`SHARED_ALIGN`].
    #[allow(missing_docs)]
    Shared { size: u64 },
    /// The block memory whose size the launch chooses, aligned to [`SHARED_ALIGN`].
    DynamicShared,
    /// An address with nothing behind it, which identifies a function, a vtable, or a static whose
    /// value is not known yet. Devirtualisation replaces each by a number.
    Symbol,
}

/// Bytes, some of which are addresses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    /// The contents. Padding is zero.
    pub bytes: Vec<u8>,
    /// The alignment.
    pub align: u64,
    /// By rising offset: the eight bytes there hold a distance from the start of that global.
    pub pointers: Vec<(u64, GlobalId)>,
}

/// A place in the source, as rustc would print it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file's path.
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Whether the file belongs to the device library, which reports skip.
    pub in_library: bool,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its place in the source.
    pub location: LocationId,
    /// The function that it was written in.
    pub function: FuncId,
    /// The call that was replaced by that function's body.
    pub inlined_at: Option<SiteId>,
}

/// Text that the host completes with values from the device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Stored)]
pub struct Message {
    /// A Rust format string that uses every argument, by position.
    pub template: String,
    /// The Rust type of each argument.
    pub args: Vec<MessageArg>,
}

/// The type of a value in a message. `Str` takes two operands: address and length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Stored)]
#[allow(missing_docs)]
pub enum MessageArg {
    Bool,
    Char,
    Signed(Type),
    Unsigned(Type),
    Float(Type),
    Str,
}

/// Why some code cannot run on a device. It is an error only if that code survives folding.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The cause, as a clause without a full stop.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// How sure the compiler is that this is the thing to report.
    pub blame: Blame,
}

/// Which errors take precedence over a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Blame {
    /// Valid Rust that a device cannot run.
    Device,
    /// Probably invalid Rust, which rustc explains better.
    Rustc,
    /// Follows from another problem, so it is reported only if no other is.
    Consequence,
}
