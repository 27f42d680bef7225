//! Instructions that only compute.

use inkwell::llvm_sys::core as llvm;
use inkwell::llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathApproxFunc};
use inkwell::llvm_sys::{LLVMFastMathFlags, LLVMFastMathNoSignedZeros};
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, BasicValue};

use super::builder::{UNNAMED, built};
use super::{Builder, FloatPredicate, IntPredicate, Opcode, Ty, Val};
use crate::ir::Sign;

/// A liberty that LLVM may take with a float operation.
#[derive(Clone, Copy)]
pub enum FloatFlags {
    Fuse,
    Approximate,
    EitherZero,
}

macro_rules! binary_operations {
    ($($name:ident $opcode:ident),*) => {$(
        pub fn $name(&self, left: Val<'c>, right: Val<'c>) -> Val<'c> {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident $predicate:ident),*) => {$(
        pub fn $name(&self, left: Val<'c>, right: Val<'c>) -> Val<'c> {
            self.compare(IntPredicate::$predicate, left, right)
        }
    )*};
}

impl<'c> Builder<'c> {
    binary_operations!(add Add, sub Sub, mul Mul, udiv UDiv, urem URem);
    binary_operations!(and And, or Or, xor Xor, shl Shl, lshr LShr);
    comparisons!(eq EQ, ne NE, ult ULT, ule ULE);

    pub fn binary(&self, opcode: Opcode, left: Val<'c>, right: Val<'c>) -> Val<'c> {
        built(self.cursor.build_binop(opcode, left, right, ""))
    }

    pub fn not(&self, value: Val<'c>) -> Val<'c> {
        self.xor(value, self.int_like(value, u128::MAX))
    }

    pub fn umin(&self, left: Val<'c>, right: Val<'c>) -> Val<'c> {
        self.apply("llvm.umin", &[left, right])
    }

    pub fn is_zero(&self, value: Val<'c>) -> Val<'c> {
        self.eq(value, value.get_type().const_zero())
    }

    pub fn is_nonzero(&self, value: Val<'c>) -> Val<'c> {
        self.ne(value, value.get_type().const_zero())
    }

    pub fn compare(&self, predicate: IntPredicate, left: Val<'c>, right: Val<'c>) -> Val<'c> {
        let (left, right) = (left.as_value_ref(), right.as_value_ref());
        // SAFETY: the cursor is in a block, and the operands are integers or pointers of one type.
        self.wrap(unsafe {
            llvm::LLVMBuildICmp(self.raw(), predicate.into(), left, right, UNNAMED)
        })
    }

    pub fn compare_floats(&self, test: FloatPredicate, left: Val<'c>, right: Val<'c>) -> Val<'c> {
        let (left, right) = (left.as_value_ref(), right.as_value_ref());
        // SAFETY: the cursor is in a block, and the operands are floats of one type.
        self.wrap(unsafe { llvm::LLVMBuildFCmp(self.raw(), test.into(), left, right, UNNAMED) })
    }

    pub fn select(&self, condition: Val<'c>, yes: Val<'c>, no: Val<'c>) -> Val<'c> {
        let [condition, yes, no] = [condition, yes, no].map(|value| value.as_value_ref());
        // SAFETY: the cursor is in a block, the condition is boolean, and the arms have one type.
        self.wrap(unsafe { llvm::LLVMBuildSelect(self.raw(), condition, yes, no, UNNAMED) })
    }

    pub fn negate_float(&self, value: Val<'c>) -> Val<'c> {
        // SAFETY: the cursor is in a block, and the operand is a float or a vector of floats.
        self.wrap(unsafe { llvm::LLVMBuildFNeg(self.raw(), value.as_value_ref(), UNNAMED) })
    }

    /// Turns bits that were never written into some fixed number.
    pub fn freeze(&self, value: Val<'c>) -> Val<'c> {
        // SAFETY: the cursor is in a block, and `freeze` takes a value of any type.
        self.wrap(unsafe { llvm::LLVMBuildFreeze(self.raw(), value.as_value_ref(), UNNAMED) })
    }

    /// Grants a liberty to the float operation that was just built.
    pub fn allow(&self, value: Val<'c>, flags: FloatFlags) -> Val<'c> {
        let flags: LLVMFastMathFlags = match flags {
            FloatFlags::Fuse => LLVMFastMathAllowContract,
            FloatFlags::Approximate => LLVMFastMathAllowContract | LLVMFastMathApproxFunc,
            FloatFlags::EitherZero => LLVMFastMathNoSignedZeros,
        };
        if value.as_instruction_value().is_some() {
            // SAFETY: it is an instruction, and callers pass only the results of float operations.
            unsafe { llvm::LLVMSetFastMathFlags(value.as_value_ref(), flags) };
        }
        value
    }

    pub fn cast(&self, opcode: Opcode, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        built(self.cursor.build_cast(opcode, value, ty, ""))
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, value: Val<'c>, sign: Sign, ty: Ty<'c>) -> Val<'c> {
        let (value, is_signed) = (value.as_value_ref(), (sign == Sign::Signed).into());
        // SAFETY: the cursor is in a block, and both types are integers with as many lanes.
        self.wrap(unsafe {
            llvm::LLVMBuildIntCast2(self.raw(), value, ty.as_type_ref(), is_signed, UNNAMED)
        })
    }

    /// Extends with zeros, or truncates.
    pub fn uresize(&self, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        self.resize(value, Sign::Unsigned, ty)
    }

    /// The same bits as another type of their size.
    pub fn reinterpret(&self, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        let is_pointer = |ty: Ty<'c>| match ty {
            Ty::VectorType(vector) => vector.get_element_type().is_pointer_type(),
            scalar => scalar.is_pointer_type(),
        };
        let opcode = match (is_pointer(value.get_type()), is_pointer(ty)) {
            (true, false) => Opcode::PtrToInt,
            (false, true) => Opcode::IntToPtr,
            _ => Opcode::BitCast,
        };
        self.cast(opcode, value, ty)
    }

    pub fn extract(&self, vector: Val<'c>, lane: Val<'c>) -> Val<'c> {
        let (vector, lane) = (vector.into_vector_value(), lane.into_int_value());
        built(self.cursor.build_extract_element(vector, lane, ""))
    }

    pub fn insert(&self, vector: Val<'c>, value: Val<'c>, lane: Val<'c>) -> Val<'c> {
        let (vector, lane) = (vector.into_vector_value(), lane.into_int_value());
        built(self.cursor.build_insert_element(vector, value, lane, "")).into()
    }

    pub fn splat(&self, value: Val<'c>, lanes: u32) -> Val<'c> {
        let empty = self.undef(self.vector_ty(value.get_type(), 1));
        let (empty, first) = (empty.into_vector_value(), self.i32(0).into_int_value());
        let single = built(self.cursor.build_insert_element(empty, value, first, ""));
        self.permute(single.into(), (0..lanes).map(|_| 0))
    }

    /// The vector of the chosen lanes.
    pub fn permute(&self, vector: Val<'c>, lanes: impl Iterator<Item = u32>) -> Val<'c> {
        self.permute_pair(vector, vector, lanes)
    }

    /// The vector of the chosen lanes, which are numbered through `first` and on through `second`.
    pub fn permute_pair(
        &self,
        first: Val<'c>,
        second: Val<'c>,
        lanes: impl Iterator<Item = u32>,
    ) -> Val<'c> {
        let order = self.constant_vector(lanes.map(|lane| self.i32(lane)));
        let [first, second, order] = [first, second, order].map(Val::into_vector_value);
        built(self.cursor.build_shuffle_vector(first, second, order, "")).into()
    }
}
