//! A compiled kernel.

use super::{Frame, Param, Position, Remark};
pub use crate::abi::{BufferUse, GuardStep, MAX_GUARD_STEPS, Properties, Stack};
use crate::abi::{Schedule, Spread, WorkspaceSize};
pub use crate::ir::{Message, MessageArg, Type};
use crate::stored::Stored;

/// All that a stub needs of one kernel instance.
#[derive(Clone, Debug, Stored)]
pub struct Compiled {
    /// The GPU code that serves every launch, on every GPU that the kernel allows.
    pub ptx: Ptx,
    /// GPU code that is better where it applies, best first.
    pub versions: Vec<Version>,
    /// The CPU code, if the host's processor is one that we compile for.
    pub native: Option<Native>,
    /// What the kernel needs and does.
    pub properties: Properties,
    /// The block size, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// Where each of the function's parameters goes.
    pub params: Vec<Param>,
    /// For each buffer among them, what becomes of its old contents.
    pub buffer_uses: Vec<BufferUse>,
    /// The offset of each parameter of the PTX entry, the header's words first.
    pub param_offsets: Vec<u64>,
    /// The size of the parameter block.
    pub param_bytes: u64,
    /// Where in the block the address of the output memory goes, if the kernel prints.
    pub output_offset: Option<u64>,
    /// Where the address of the scratch memory goes, if the kernel allocates.
    pub scratch_offset: Option<u64>,
    /// In a debug build, the inlined calls that lead to each message's panic, innermost first.
    pub backtraces: Vec<(u32, Vec<Frame>)>,
    /// The messages that a panic record or a print can name, by index.
    pub messages: Vec<(u32, Message)>,
    /// The locations that a panic record can name, by index.
    pub locations: Vec<(u32, Position)>,
    /// The `cfg` predicates that were relied on, as source text, for rustc to confirm.
    pub cfgs: Vec<(String, bool)>,
    /// If the crate has identical functions, the location of the one that was compiled, for rustc to confirm.
    pub origin: Option<Origin>,
    /// The items that unexpandable macros were assumed not to define, for rustc to confirm.
    pub assumptions: Vec<NegativeAssumption>,
    /// What the passes report.
    pub remarks: Vec<Remark>,
    /// A file name and the text of each stage, if the config asks for them.
    pub stages: Vec<(String, String)>,
}

/// Something that a type or module was assumed to lack.
#[derive(Clone, Debug, Stored)]
pub struct NegativeAssumption {
    /// That type or module, as source text with full paths.
    pub owner: String,
    /// What it must lack.
    pub missing: MissingItem,
    /// The error if it has that.
    pub message: String,
}

/// An item that a macro could define.
#[derive(Clone, Debug, PartialEq, Stored)]
pub enum MissingItem {
    /// An impl of the trait with this path.
    Impl(String),
    /// An inherent function or constant of this name.
    Member(String),
    /// A constant of this name, which would keep a pattern from binding a variable.
    Constant(String),
    /// A type of this name, which would hide one from outside the module.
    Type(String),
    /// A value of this name, which would hide one from outside the module.
    Value(String),
}

/// What distinguishes a kernel from identical ones that the same macro made.
#[derive(Clone, Debug, Stored)]
pub struct Origin {
    /// Its `module_path!()`.
    pub module: String,
    /// Its `line!()`, if another is in that module too.
    pub line: Option<u32>,
}

/// GPU code.
#[derive(Clone, Debug, Stored)]
pub struct Ptx {
    /// The module.
    pub text: String,
    /// The name of its entry.
    pub entry: String,
    /// The stack that a thread needs, if the kernel recurses and the driver cannot work it out.
    pub stack: Option<Stack>,
    /// What a launch must add to its dynamic shared memory, for arrays that are too large to be static.
    pub moved_shared_bytes: u64,
    /// The most of the GPU's threads in a block, if `min_blocks` bounds that.
    pub max_block_threads: Option<u32>,
    /// How to launch it, if it is explicit-SIMD.
    pub spread: Option<Spread>,
    /// Whether all that it learns of the launch's shape is `index()` and `thread_count()`.
    pub ignores_shape: bool,
}

/// GPU code for some GPUs or some launches. It takes the same parameters as the general code.
#[derive(Clone, Debug, Stored)]
#[non_exhaustive]
pub struct Version {
    /// The code.
    pub ptx: Ptx,
    /// What kind of version it is, such as `wide`.
    pub name: String,
    /// The lowest GPU that runs it.
    pub arch: u32,
    /// What a launch must pass to run it.
    pub guard: Vec<GuardStep>,
    /// The thread coarsening factor: each GPU thread runs this many threads that are adjacent in x.
    pub coarsening: u32,
    /// Whether a panic remains in it.
    pub may_panic: bool,
}

/// CPU code.
#[derive(Clone, Debug, Stored)]
pub struct Native {
    /// Text for `global_asm!` with the option `raw`, and on x86-64 `att_syntax`.
    pub assembly: String,
    /// Its entries, best first. The last runs on every processor of the architecture.
    pub variants: Vec<NativeVariant>,
    /// What a unit of work is.
    pub schedule: Schedule,
    /// The memory that a call needs besides its stack.
    pub workspace: WorkspaceSize,
    /// An upper bound on the stack that a call uses.
    pub stack_bytes: u64,
}

/// A kernel compiled for one instruction set.
#[derive(Clone, Debug, Stored)]
pub struct NativeVariant {
    /// The entry's symbol.
    pub symbol: String,
    /// What the processor must have, as `is_x86_feature_detected!` names it.
    pub features: Vec<&'static str>,
}
