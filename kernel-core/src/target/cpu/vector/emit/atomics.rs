//! Atomic operations and copies, which run for one lane at a time.

use super::Gang;
use crate::ir::*;
use crate::target::cpu::vector::plan::Origin;
use crate::target::llvm::Val;
use crate::target::lower::operands;

impl<'c> Gang<'_, 'c> {
    /// Whether it is an atomic operation on the lanes' own addresses, whose result nothing reads.
    pub(super) fn is_blind_update(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Atomic { address, .. } if self.uniform(address).is_none() && !self.plan.is_used(inst.results[0]))
    }

    /// Runs such operations in one loop over the lanes.
    pub(super) fn update_together(&self, updates: &[&Inst]) {
        if updates.is_empty() {
            return;
        }
        let args: Vec<_> = updates.iter().flat_map(|inst| operands(&inst.op)).collect();
        self.each_lane(&args, &[], |_, args| {
            for (inst, args) in updates.iter().zip(args.chunks(2)) {
                self.update(
                    &inst.op,
                    args,
                    Some(self.plan.function.values[inst.results[0]]),
                );
            }
            Vec::new()
        });
    }

    /// Runs an atomic operation or a copy.
    pub(super) fn access_by_lane(&self, inst: &Inst) -> Vec<Val<'c>> {
        let op = &inst.op;
        let ty = inst
            .results
            .first()
            .map(|&value| self.plan.function.values[value]);
        let used = ty.filter(|_| self.plan.is_used(inst.results[0]));
        if let (
            &Op::Atomic {
                op: atomic,
                address,
                value,
            },
            None,
        ) = (op, used)
            && let Some(address) = self.uniform(address)
            && let Some(combined) = self.combine(atomic, value)
        {
            self.update(op, &[address, combined], ty);
            return Vec::new();
        }
        self.each_lane(&operands(op), used.as_slice(), |_, args| {
            Vec::from_iter(self.update(op, &args, ty))
        })
    }

    /// One operand that does what those of all running lanes would, if only integers are involved.
    fn combine(&self, op: AtomicOp, value: Operand) -> Option<Val<'c>> {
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
        let running = b.select(
            self.spread(self.mask),
            self.vector(value),
            b.int(self.vector_ty(ty), neutral),
        );
        Some(b.apply(&format!("llvm.vector.reduce.{name}"), &[running]))
    }

    /// One host thread runs a whole block, so shared memory needs no locked instruction.
    fn update(&self, op: &Op, args: &[Val<'c>], ty: Option<Type>) -> Option<Val<'c>> {
        let b = self.b;
        let (atomic, ty) = match (op, ty) {
            (&Op::Atomic { op, address, .. }, Some(ty))
                if self.plan.origins.of(address) == Origin::Shared =>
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
