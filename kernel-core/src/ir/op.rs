//! The operations. A result's type is that of its value.

use super::{
    FuncId, GpuOp, Label, MessageId, Operand, ProblemId, Region, TargetQuery, Type, Value,
};

/// What an instruction does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Op {
    Unary(UnaryOp, Operand),
    /// Both operands and the result have one integer type; `And`, `Or` and `Xor` also take `Bool`.
    Binary(BinaryOp, Operand, Operand),
    /// Whether the exact result does not fit the operands' type.
    Overflows(OverflowOp, Sign, Operand, Operand),
    Float(FloatOp, Precision, Operand, Operand),
    /// `a * b + c`, rounded once.
    MulAdd(Operand, Operand, Operand),
    Compare(Comparison, Operand, Operand),
    Cast(Cast, Operand),
    /// The second operand if the first is true, else the third.
    Select(Operand, Operand, Operand),
    /// `base + index * stride` bytes, with a signed `I64` index. If `in_bounds`, nothing wraps and
    /// the result is in or just past `base`'s allocation, so it is not null.
    Offset {
        base: Operand,
        index: Operand,
        stride: u64,
        in_bounds: bool,
    },

    Load {
        address: Operand,
        align: u64,
        access: Access,
    },
    Store {
        address: Operand,
        value: Operand,
        align: u64,
        access: Access,
    },
    /// Copies `size` (`I64`) bytes. The two ranges may overlap.
    Copy {
        to: Operand,
        from: Operand,
        size: Operand,
        align: u64,
    },
    /// Relaxed, on numbers of up to 64 bits; gives the old value.
    Atomic {
        op: AtomicOp,
        address: Operand,
        value: Operand,
    },
    /// Relaxed, on integers of up to 64 bits; gives the old value.
    CompareExchange {
        address: Operand,
        expected: Operand,
        new: Operand,
    },
    /// Orders this thread's memory accesses as every thread of the device sees them.
    Fence,

    /// Asks about the launch or the target.
    Query(Query),
    /// Waits for the other threads of the block or warp. One that has ended counts as arrived.
    Barrier(Scope),
    /// Gives the `I32` `value` of another lane, chosen by the `I32` `lane`. A source outside the
    /// warp gives this lane's own value.
    Shuffle {
        kind: ShuffleKind,
        value: Operand,
        lane: Operand,
    },
    /// An `I32` with a bit for each running lane whose `Bool` operand is true.
    Ballot(Operand),
    /// A `Bool`: whether the compiler has proved that blocks are whole warps, and that no thread of
    /// a warp or block returns before the others wait for it. It is folded after inlining.
    KnownWhole(Scope),
    /// Gives its `I32` operand, which is the same in every running thread of the warp or block. It
    /// is removed after inlining.
    AssumeUniform(Scope, Operand),
    /// What only a GPU can do. Other targets never meet it.
    Gpu {
        op: GpuOp,
        args: Vec<Operand>,
    },
    /// Part of an operation on vectors.
    Simd(super::SimdOp, Vec<Operand>),

    Call {
        callee: FuncId,
        args: Vec<Operand>,
    },
    /// Runs `body`. Its results come from a `Break`; with none, control may also run off the end.
    Block {
        label: Label,
        body: Region,
    },
    /// Runs `body` with `params` set to `init`, and again at each `Continue`. Control never
    /// reaches the end of `body`: the way out is a jump to something outside.
    Loop {
        label: Label,
        params: Vec<Value>,
        init: Vec<Operand>,
        body: Region,
    },
    /// Has no results. Control goes on after it from the end of either region.
    If {
        condition: Operand,
        then: Region,
        otherwise: Region,
    },
    /// Leaves an enclosing `Block`.
    Break {
        label: Label,
        args: Vec<Operand>,
    },
    /// Restarts an enclosing `Loop`.
    Continue {
        label: Label,
        args: Vec<Operand>,
    },
    Return(Vec<Operand>),
    /// Reports a message with `args` at the `I32` `location`, and ends the thread.
    Panic {
        message: MessageId,
        location: Operand,
        args: Vec<Operand>,
    },
    /// Control never gets here.
    Unreachable,
    /// Stands for code that no device can run. It has unknown effects, and may have any results.
    Unsupported(ProblemId),
}

/// An operation whose result has its operand's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum UnaryOp {
    CountOnes,
    /// The width for zero.
    LeadingZeros,
    /// The width for zero.
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FloatNeg,
    FloatAbs,
    /// Correctly rounded, unless approximate.
    Sqrt(Precision),
    Floor,
    Ceil,
    Trunc,
    RoundTiesEven,
    /// What a GPU's approximation gives for an `F32`. Other targets never meet it.
    Estimate(Estimate),
}

/// A function that GPUs approximate in hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Estimate {
    Exp2,
    Log2,
    Sin,
    Cos,
    Recip,
    /// The reciprocal of the square root. Unlike the others, it also takes an `F64`.
    Rsqrt,
}

/// How an integer's top bit reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// Wrapping integer arithmetic.
///
/// Dividing by zero or `MIN` by -1 is undefined, so division may not be speculated; it never has
/// type `I128`. Shifting by the width or more gives an unspecified number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div(Sign),
    Rem(Sign),
    And,
    Or,
    Xor,
    Shl,
    Shr(Sign),
    Min(Sign),
    Max(Sign),
}

/// Arithmetic that can overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum OverflowOp {
    Add,
    Sub,
    Mul,
}

/// IEEE 754 arithmetic, with subnormals. `Min` and `Max` skip a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    CopySign,
}

/// What a back end may do to a float operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Precision {
    /// Nothing.
    #[default]
    Exact,
    /// Fuse a product with a sum, if both allow it.
    Fusable,
    /// That, and use approximate division and roots.
    Approximate,
}

/// A test of two operands of one type. `Equal` to `LessEqual` take integers, `Bool` and `Ptr`.
/// Float tests are false for a NaN, except `FloatNotEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less(Sign),
    LessEqual(Sign),
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatLessEqual,
}

/// A change of type. Those between integers and floats never involve `I128` or `Bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// To a narrower integer, or to `Bool` by its lowest bit.
    Truncate,
    /// From `Bool` or an integer to a wider integer.
    Extend(Sign),
    /// Rounds to nearest.
    IntToFloat(Sign),
    /// Rounds toward zero and saturates; a NaN gives zero.
    FloatToInt(Sign),
    /// Between `F32` and `F64`.
    FloatResize,
    /// Between an integer and a float or `Ptr` of the same size.
    Bits,
}

/// What else may be happening to memory that is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Nothing.
    Plain,
    /// Other threads may race with it, or it may be unwritten: a load gives some fixed number.
    Racy,
    /// It is a relaxed atomic access.
    Atomic,
}

/// How an atomic operation combines memory with its operand. `Add` and `Swap` also take floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AtomicOp {
    Add,
    Min(Sign),
    Max(Sign),
    And,
    Or,
    Xor,
    Swap,
}

impl AtomicOp {
    /// How it combines two integers; `None` if it keeps only its operand.
    pub fn on_integers(self) -> Option<BinaryOp> {
        Some(match self {
            AtomicOp::Swap => return None,
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::Min(sign) => BinaryOp::Min(sign),
            AtomicOp::Max(sign) => BinaryOp::Max(sign),
            AtomicOp::And => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
        })
    }
}

/// One of a launch's three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    /// From x, which varies fastest.
    pub const ALL: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

    /// `x`, `y` or `z`.
    pub fn letter(self) -> char {
        ['x', 'y', 'z'][self as usize]
    }
}

/// A fact about the running thread, as an `I64` unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Query {
    Target(TargetQuery),
    ThreadIdx(Axis),
    BlockIdx(Axis),
    BlockDim(Axis),
    GridDim(Axis),
    GlobalIdx(Axis),
    GlobalDim(Axis),
    /// The global index, flattened with x fastest.
    Index,
    /// The product of the global dimensions.
    ThreadCount,
    /// The index in the block, flattened, modulo 32.
    Lane,
    DynamicSharedBytes,
    /// `Bool`; in a recursive function, whether a GPU's stack has no room for a call from this one.
    StackIsFull,
}

impl Query {
    /// The type of the answer.
    pub fn ty(self) -> Type {
        match self {
            Query::Target(TargetQuery::PtxArch) => Type::I32,
            Query::Target(_) | Query::StackIsFull => Type::Bool,
            _ => Type::I64,
        }
    }
}

/// The threads that a barrier gathers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scope {
    Block,
    Warp,
}

/// How a shuffle finds its source lane from its own and the unsigned operand, which is at most 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ShuffleKind {
    Index,
    Up,
    Down,
    Xor,
}
