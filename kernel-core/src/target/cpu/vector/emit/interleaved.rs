//! Emits an interleaved access group as one wide access and permutations. See `plan/interleaved`.

use super::Emitter;
use crate::ir::*;
use crate::target::cpu::vector::plan::GroupMember;
use crate::target::llvm::Val;

impl<'c> Emitter<'_, 'c> {
    /// Emits all loads or stores of a group if this member is its leader, and otherwise nothing.
    /// All lanes must be active.
    pub(super) fn access_group(&mut self, op: &Op, member: &GroupMember) {
        let (Op::Load { address, align, .. } | Op::Store { address, align, .. }) = *op else {
            unreachable!("{op:?} is no access")
        };
        if !member.is_leader {
            return;
        }
        let (b, width, count) = (self.b, self.plan.width, member.values.len() as u32);
        let ty = self.type_of(member.values[0]);
        let own = self.affine(address).expect("the plan found it affine").base;
        let back = b.i64((member.position as u64).wrapping_neg());
        let start = b.offset(own, back, ty.size());
        let align = align.min(ty.size());
        if let Op::Store { .. } = op {
            let vector = |at: usize| self.vector(member.values[at.min(member.values.len() - 1)]);
            let pair = |at| b.permute_pair(vector(at), vector(at + 1), 0..2 * width);
            let order = (0..count * width).map(|at| at % count * width + at / count);
            return b.store(start, b.permute_pair(pair(0), pair(2), order), align);
        }
        let wide: Val = b.load(b.vector_ty(b.ty(ty), count * width), start, align);
        for (position, &value) in (0..).zip(member.values.iter()) {
            if let Operand::Value(value) = value {
                let lanes = b.permute(wide, (0..width).map(|lane| lane * count + position));
                self.bind(&[value], &[b.freeze(lanes)]);
            }
        }
    }
}
