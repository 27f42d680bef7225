//! One thread's loads, stores and atomics.

use crate::ir::{Access, AtomicOp, Op, Type};
use crate::target::llvm::{AtomicScope, Builder, Val};

/// The type that holds a value in memory.
pub fn in_memory(ty: Type) -> Type {
    if ty == Type::Bool { Type::I8 } else { ty }
}

pub fn to_memory<'c>(b: &Builder<'c>, value: Val<'c>) -> Val<'c> {
    match value.get_type() == b.ty_like(Type::Bool, value) {
        true => b.uresize(value, b.ty_like(Type::I8, value)),
        false => value,
    }
}

pub fn from_memory<'c>(b: &Builder<'c>, value: Val<'c>, ty: Type) -> Val<'c> {
    match ty {
        Type::Bool => b.uresize(value, b.ty_like(ty, value)),
        _ => value,
    }
}

/// Emits a load, store, copy or atomic operation.
pub fn access<'c>(
    b: &Builder<'c>,
    scope: AtomicScope,
    op: &Op,
    args: &[Val<'c>],
    result: Option<Type>,
) -> Option<Val<'c>> {
    // LLVM would branch on `undef` where it can tell that shared memory was never written.
    let settled = |value| Some(b.freeze(value));
    match *op {
        Op::Load { align, access, .. } => {
            let ty = result?;
            let value = b.load(b.ty(in_memory(ty)), args[0], align);
            if access == Access::Atomic {
                b.make_atomic(scope);
            }
            let value = from_memory(b, value, ty);
            if access == Access::Plain {
                Some(value)
            } else {
                settled(value)
            }
        }
        Op::Store { align, access, .. } => {
            b.store(args[0], to_memory(b, args[1]), align);
            if access == Access::Atomic {
                b.make_atomic(scope);
            }
            None
        }
        Op::Copy { align, .. } => {
            b.copy(args[0], args[1], args[2], align);
            None
        }
        Op::Atomic {
            op: AtomicOp::Swap, ..
        } => {
            let bits = b.reinterpret(args[1], b.int_ty(result?.bits()));
            let old = b.atomic(AtomicOp::Swap, args[0], bits, scope);
            settled(b.reinterpret(old, args[1].get_type()))
        }
        Op::Atomic { op, .. } => settled(b.atomic(op, args[0], args[1], scope)),
        Op::CompareExchange { .. } => settled(b.compare_exchange(args[0], args[1], args[2], scope)),
        _ => unreachable!("{op:?} does not reach memory"),
    }
}
