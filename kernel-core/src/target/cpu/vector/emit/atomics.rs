//! Atomic operations and large copies, which are scalarised.
//!
//! An atomic whose result is unused has two cheaper forms. At a uniform address, the lanes'
//! operands are reduced in a vector and applied once. At other addresses, consecutive atomics share
//! one loop over the lanes, as in a histogram of several channels.

use super::Emitter;
use crate::ir::*;
use crate::target::cpu::vector::plan::Storage;
use crate::target::llvm::Val;
use crate::target::lower::operands;

impl<'c> Emitter<'_, 'c> {
    /// Whether it is an atomic operation whose address is not uniform and whose result is unused.
    pub(super) fn is_batchable_atomic(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Atomic { address, .. } if self.uniform(address).is_none() && !self.plan.is_used(inst.results[0]))
    }

    /// Runs such operations in one loop over the lanes.
    pub(super) fn batch_atomics(&self, updates: &[&Inst]) {
        if updates.is_empty() {
            return;
        }
        let args: Vec<_> = updates.iter().flat_map(|inst| operands(&inst.op)).collect();
        self.scalarise(&args, &[], |_, args| {
            for (inst, args) in updates.iter().zip(args.chunks(2)) {
                self.update(&inst.op, args, Some(self.type_of(inst.results[0].into())));
            }
            Vec::new()
        });
    }

    /// Runs an atomic operation or a copy.
    pub(super) fn scalarised_access(&self, inst: &Inst) -> Vec<Val<'c>> {
        let op = &inst.op;
        let ty = (inst.results.first()).map(|&value| self.type_of(value.into()));
        if self.plan.width == 1 {
            let args = Vec::from_iter(operands(op).into_iter().filter_map(|arg| self.uniform(arg)));
            return Vec::from_iter(self.update(op, &args, ty));
        }
        let used = ty.filter(|_| self.plan.is_used(inst.results[0]));
        if let Op::Atomic {
            op: atomic,
            address,
            value,
        } = *op
            && used.is_none()
            && let Some(address) = self.uniform(address)
            && let Some(combined) = self.reduce_operands(atomic, value)
        {
            self.update(op, &[address, combined], ty);
            return Vec::new();
        }
        self.scalarise(&operands(op), used.as_slice(), |_, args| {
            Vec::from_iter(self.update(op, &args, ty))
        })
    }

    /// Reduces the operands of the active lanes to one that has the same effect. That is exact only
    /// for integers.
    fn reduce_operands(&self, op: AtomicOp, value: Operand) -> Option<Val<'c>> {
        let (b, ty) = (self.b, self.type_of(value));
        let top = 1u128 << (ty.bits() - 1);
        let (name, neutral) = match op {
            _ if ty.is_float() => return None,
            AtomicOp::Swap => return None,
            AtomicOp::Add => ("add", 0),
            AtomicOp::And => ("and", u128::MAX),
            AtomicOp::Or => ("or", 0),
            AtomicOp::Xor => ("xor", 0),
            AtomicOp::Min(Sign::Signed) => ("smin", top - 1),
            AtomicOp::Min(Sign::Unsigned) => ("umin", u128::MAX),
            AtomicOp::Max(Sign::Signed) => ("smax", top),
            AtomicOp::Max(Sign::Unsigned) => ("umax", 0),
        };
        let active = b.select(
            self.mask_to_vector(self.mask),
            self.vector(value),
            b.int(self.vector_ty(ty), neutral),
        );
        Some(b.apply(&format!("llvm.vector.reduce.{name}"), &[active]))
    }

    /// Emits the access of one lane. One host thread runs a whole block, so shared memory needs no
    /// locked instruction.
    fn update(&self, op: &Op, args: &[Val<'c>], ty: Option<Type>) -> Option<Val<'c>> {
        let b = self.b;
        let (atomic, ty) = match (op, ty) {
            (&Op::Atomic { op, address, .. }, Some(ty))
                if self.plan.storage.of(address) == Storage::Shared =>
            {
                (op, ty)
            }
            _ => return self.program.access(op, args, ty),
        };
        let old = b.load(b.ty(ty), args[0], ty.size());
        let new = self.arithmetic.updated(atomic, old, args[1]);
        b.store(args[0], new, ty.size());
        Some(old)
    }
}
