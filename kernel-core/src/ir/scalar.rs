//! Scalar types and the operands that have them.

use super::{GlobalId, LocationId, StackSlotId, Value};
use crate::stored::Stored;

/// The type of a value. Integers carry no sign; operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Stored)]
#[allow(missing_docs)]
pub enum Type {
    /// One bit as a value; one byte, 0 or 1, in memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    /// A 64-bit address in any memory.
    Ptr,
}

impl Type {
    /// Bytes taken in memory, which is also the natural alignment.
    pub fn size(self) -> u64 {
        match self {
            Type::Bool | Type::I8 => 1,
            Type::I16 => 2,
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 | Type::Ptr => 8,
            Type::I128 => 16,
        }
    }

    /// Bits in a value.
    pub fn bits(self) -> u32 {
        match self {
            Type::Bool => 1,
            _ => self.size() as u32 * 8,
        }
    }

    /// The integer type of `size` bytes, if there is one.
    pub fn integer(size: u64) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64, Type::I128]
            .into_iter()
            .find(|ty| ty.size() == size)
    }

    /// Whether this is one of `I8` to `I128`.
    pub fn is_integer(self) -> bool {
        matches!(
            self,
            Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::I128
        )
    }

    /// Whether this is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Clears the bits that a value of this type does not have.
    pub fn truncate(self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - self.bits()))
    }

    /// Reads `bits` as a signed number of this width.
    pub fn sign_extend(self, bits: u128) -> i128 {
        let unused = 128 - self.bits();
        (bits << unused) as i128 >> unused
    }
}

/// An input of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A parameter, or the result of an instruction.
    Value(Value),
    /// Bits, zero above the type's width. A `Ptr` constant is a null or dangling address.
    Const(Type, u128),
    /// Bits that were never written: they may be copied, and nothing depends on them.
    Undef(Type),
    /// The address of a stack slot of this function.
    StackSlot(StackSlotId),
    /// The address of a global.
    Global(GlobalId),
    /// A location's index as an `I32`, on its way to a panic.
    Location(LocationId),
}

impl Operand {
    /// A constant of type `ty`, from the low bits of `bits`.
    pub fn constant(ty: Type, bits: u128) -> Operand {
        Operand::Const(ty, ty.truncate(bits))
    }

    /// A `Bool` constant.
    pub fn bool(value: bool) -> Operand {
        Operand::Const(Type::Bool, value.into())
    }

    /// An `I64` constant.
    pub fn usize(value: u64) -> Operand {
        Operand::Const(Type::I64, value.into())
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}
