//! Instructions that only compute.

use inkwell::llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathApproxFunc};
use inkwell::llvm_sys::{LLVMFastMathFlags, LLVMFastMathNoSignedZeros};
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, BasicValue};

use super::builder::built;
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
        self.wrap(raw!(core::LLVMBuildICmp(
            self.cursor.as_mut_ptr(),
            predicate.into(),
            left.as_value_ref(),
            right.as_value_ref(),
            c"".as_ptr(),
        )))
    }

    pub fn compare_floats(&self, test: FloatPredicate, left: Val<'c>, right: Val<'c>) -> Val<'c> {
        self.wrap(raw!(core::LLVMBuildFCmp(
            self.cursor.as_mut_ptr(),
            test.into(),
            left.as_value_ref(),
            right.as_value_ref(),
            c"".as_ptr(),
        )))
    }

    pub fn select(&self, condition: Val<'c>, yes: Val<'c>, no: Val<'c>) -> Val<'c> {
        self.wrap(raw!(core::LLVMBuildSelect(
            self.cursor.as_mut_ptr(),
            condition.as_value_ref(),
            yes.as_value_ref(),
            no.as_value_ref(),
            c"".as_ptr(),
        )))
    }

    pub fn negate_float(&self, value: Val<'c>) -> Val<'c> {
        let (cursor, value) = (self.cursor.as_mut_ptr(), value.as_value_ref());
        self.wrap(raw!(core::LLVMBuildFNeg(cursor, value, c"".as_ptr())))
    }

    /// Turns bits that were never written into some fixed number.
    pub fn freeze(&self, value: Val<'c>) -> Val<'c> {
        let (cursor, value) = (self.cursor.as_mut_ptr(), value.as_value_ref());
        self.wrap(raw!(core::LLVMBuildFreeze(cursor, value, c"".as_ptr())))
    }

    /// Grants a liberty to the float operation that was just built.
    pub fn allow(&self, value: Val<'c>, flags: FloatFlags) -> Val<'c> {
        let flags: LLVMFastMathFlags = match flags {
            FloatFlags::Fuse => LLVMFastMathAllowContract,
            FloatFlags::Approximate => LLVMFastMathAllowContract | LLVMFastMathApproxFunc,
            FloatFlags::EitherZero => LLVMFastMathNoSignedZeros,
        };
        if value.as_instruction_value().is_some() {
            raw!(core::LLVMSetFastMathFlags(value.as_value_ref(), flags));
        }
        value
    }

    pub fn cast(&self, opcode: Opcode, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        built(self.cursor.build_cast(opcode, value, ty, ""))
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, value: Val<'c>, sign: Sign, ty: Ty<'c>) -> Val<'c> {
        self.wrap(raw!(core::LLVMBuildIntCast2(
            self.cursor.as_mut_ptr(),
            value.as_value_ref(),
            ty.as_type_ref(),
            (sign == Sign::Signed).into(),
            c"".as_ptr(),
        )))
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
