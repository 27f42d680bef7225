//! Operations. A PTX instruction becomes one of these, or a few.

use super::{LaneFunction, Pc};
use crate::number::{Format, Type};
use crate::syntax::Space;

pub struct Instruction {
    pub op: Op,
    pub predicate: Option<Predicate>,
    /// False for all but one of the operations of a PTX instruction.
    pub counted: bool,
}

/// The `@p` or `@!p` before an instruction.
#[derive(Clone, Copy)]
pub struct Predicate {
    pub source: Source,
    pub runs_if: bool,
}

#[derive(Clone, Copy)]
pub struct Register {
    /// Counted from the first row of the function's frame.
    pub row: u32,
    pub bits: u32,
}

#[derive(Clone, Copy)]
pub enum Source {
    Register(u32),
    Constant(u32),
}

impl Source {
    /// Every program's first constant.
    pub const ZERO: Source = Source::Constant(0);
}

impl From<Register> for Source {
    fn from(register: Register) -> Source {
        Source::Register(register.row)
    }
}

pub enum Op {
    Compute {
        dest: Register,
        sources: [Source; 4],
        function: Box<dyn LaneFunction>,
    },
    Special {
        dest: Register,
        which: Special,
    },
    Load {
        access: Access,
        dests: Vec<Register>,
    },
    Store {
        access: Access,
        values: Vec<Source>,
    },
    Atomic {
        access: Access,
        dest: Register,
        operands: [Source; 2],
        update: Update,
    },
    Fence,
    /// A hint that changes no state.
    Nothing,
    /// Ends the warp's time slice.
    Sleep,
    Branch(Pc),
    BranchIndexed {
        index: Source,
        targets: Vec<Pc>,
    },
    Call(Call),
    Return,
    Exit,
    Trap,
    Barrier(Barrier),
    Collective(Collective),
    Matrix(MatrixOp),
    StartCopy(Box<AsyncCopy>),
    CommitCopies,
    /// Completes a thread's groups of copies, except for this many of the latest.
    WaitForCopies {
        pending: u64,
    },
}

/// An operation that all 32 lanes run at one instruction.
pub enum MatrixOp {
    Product(Product),
    /// Fills each register with 8 x 8 numbers of 16 bits.
    Load {
        access: Access,
        dests: Vec<Register>,
        transposes: bool,
    },
}

/// `a * b + c`, of 16 rows and 8 columns, and 8 deep for each register of `b`.
pub struct Product {
    /// That of the factors.
    pub format: Format,
    pub dests: Vec<Register>,
    pub a: Vec<Source>,
    pub b: Vec<Source>,
    pub c: Vec<Source>,
}

pub struct AsyncCopy {
    pub to: Access,
    pub from: Access,
    pub words: usize,
    /// How many bytes are read. The rest are zeros.
    pub wanted: Source,
}

/// The new value from the old one, two operands and the space that the address turned out to be in.
pub type Update = Box<dyn Fn(u64, [u64; 2], Space) -> u64 + Send + Sync>;

/// A value that depends on where and when a thread runs.
#[derive(Clone, Copy)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes below, at and above this one, as chosen.
    LaneMask {
        below: bool,
        own: bool,
        above: bool,
    },
    ActiveMask,
    DynamicSharedBytes,
    Clock,
    /// The local address at this offset in the current frame.
    Frame(u64),
}

pub struct Access {
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub base: Source,
    pub offset: u64,
    /// The width of the sum of `base` and `offset`.
    pub address_bits: u32,
    pub element: Type,
    pub strength: Strength,
    pub acquires: bool,
    pub releases: bool,
}

/// The threads with respect to which an access is atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Plain,
    Block,
    Device,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Place>,
    pub results: Vec<Place>,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(usize),
    Indirect(Source),
    Printf,
}

/// Where a function keeps an argument or a result.
#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    Frame { offset: u64, size: u64 },
}

impl Place {
    pub fn size(self) -> u64 {
        match self {
            Place::Register(register) => register.bits.div_ceil(8).into(),
            Place::Frame { size, .. } => size,
        }
    }
}

pub struct Barrier {
    pub number: Source,
    /// `None` for the whole block.
    pub threads: Option<Source>,
    /// Whether every thread must come through this very instruction.
    pub aligned: bool,
    pub kind: BarrierKind,
}

#[derive(Clone, Copy)]
pub enum BarrierKind {
    Sync,
    Arrive,
    Reduce {
        tally: Tally,
        dest: Register,
        predicate: Source,
    },
}

/// How to combine a predicate from each thread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tally {
    All,
    Any,
    Uniform,
    Count,
}

impl Tally {
    pub fn of(self, true_votes: u32, voters: u32) -> u64 {
        match self {
            Tally::All => (true_votes == voters).into(),
            Tally::Any => (true_votes != 0).into(),
            Tally::Uniform => (true_votes == 0 || true_votes == voters).into(),
            Tally::Count => true_votes.into(),
        }
    }
}

/// An operation that gathers the lanes in `members`.
pub struct Collective {
    pub kind: CollectiveKind,
    pub members: Source,
    pub sources: [Source; 3],
    pub dest: Register,
    pub predicate: Register,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CollectiveKind {
    Sync,
    Shuffle(Shuffle),
    Vote(Tally),
    Ballot,
    MatchAny,
    MatchAll,
    Reduce(Reduction, Type),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Reduction {
    pub const NAMES: [(&str, Reduction); 6] = [
        ("add", Reduction::Add),
        ("min", Reduction::Min),
        ("max", Reduction::Max),
        ("and", Reduction::And),
        ("or", Reduction::Or),
        ("xor", Reduction::Xor),
    ];

    pub fn of(self, ty: Type, a: u64, b: u64) -> u64 {
        match self {
            Reduction::Add => a.wrapping_add(b),
            Reduction::Min => ty.integer(a).min(ty.integer(b)) as u64,
            Reduction::Max => ty.integer(a).max(ty.integer(b)) as u64,
            Reduction::And => a & b,
            Reduction::Or => a | b,
            Reduction::Xor => a ^ b,
        }
    }
}
