//! The operations that only a GPU has. Each is used only behind a test of the target.

use std::sync::Arc;

use super::{Op, Type};

/// What an [`Op::Gpu`] does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GpuOp {
    /// Gathers the running lanes, and gives whether all 32 are at this very instruction.
    WholeWarp,
    /// The mask of the lanes whose `I64` operand equals this lane's. The whole warp must run it.
    MatchAny,
    /// Whether its `Ptr` operand points into this memory.
    InSpace(Space),
    /// Runs PTX. It may have any number of results.
    Inline(Arc<InlinePtx>),
}

/// A kind of memory that some instructions insist on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Space {
    Global,
    Shared,
}

/// Instructions that the compiler passes on without understanding them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InlinePtx {
    /// ASCII. `${n}` is a register, counting through the results and on through the operands, and
    /// `$$` is a dollar sign.
    pub text: String,
    /// How each operand is passed.
    pub roles: Vec<OperandRole>,
    /// The lowest GPU that has the instructions, or 0.
    pub min_arch: u32,
    /// The first version of PTX that has them, as 78 for 7.8, or 0.
    pub min_version: u32,
    /// What they may do to memory.
    pub memory: MemoryUse,
    /// Whether their results are all that they make.
    pub is_pure: bool,
    /// Whether threads must reach them together.
    pub is_convergent: bool,
}

/// How inline PTX receives an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandRole {
    /// In a register of its own.
    Register,
    /// In the register of the result with this number.
    Tied(usize),
    /// As an address in this memory, which the `Ptr` points into.
    Address(Space),
}

/// What inline PTX may do to memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum MemoryUse {
    None,
    Reads,
    #[default]
    Writes,
}

impl GpuOp {
    /// Whether threads must reach it together.
    pub fn is_convergent(&self) -> bool {
        match self {
            GpuOp::WholeWarp | GpuOp::MatchAny => true,
            GpuOp::InSpace(_) => false,
            GpuOp::Inline(ptx) => ptx.is_convergent,
        }
    }

    /// The type of its one result; `None` for inline PTX, which declares its own.
    pub(super) fn result_type(&self) -> Option<Type> {
        match self {
            GpuOp::WholeWarp | GpuOp::InSpace(_) => Some(Type::Bool),
            GpuOp::MatchAny => Some(Type::I32),
            GpuOp::Inline(_) => None,
        }
    }

    /// Whether operands of these types fit it, given those of its results.
    pub(super) fn takes(&self, types: &[Type], results: &[Type]) -> bool {
        let fits = |(role, &ty): (&OperandRole, &Type)| match *role {
            OperandRole::Register => true,
            OperandRole::Tied(result) => results.get(result) == Some(&ty),
            OperandRole::Address(_) => ty == Type::Ptr,
        };
        match self {
            GpuOp::WholeWarp => types.is_empty(),
            GpuOp::MatchAny => types == [Type::I64],
            GpuOp::InSpace(_) => types == [Type::Ptr],
            GpuOp::Inline(ptx) => {
                ptx.roles.len() == types.len() && ptx.roles.iter().zip(types).all(fits)
            }
        }
    }

    /// Whether it may write memory.
    pub fn writes(&self) -> bool {
        matches!(self, GpuOp::Inline(ptx) if ptx.memory == MemoryUse::Writes)
    }
}

impl Op {
    /// The PTX that it runs, if it is of that kind.
    pub fn inline_ptx(&self) -> Option<&InlinePtx> {
        match self {
            Op::Gpu {
                op: GpuOp::Inline(ptx),
                ..
            } => Some(ptx),
            _ => None,
        }
    }
}
