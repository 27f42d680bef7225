//! Moves the records of a full gang as one wide vector.

use super::Gang;
use crate::ir::*;
use crate::target::cpu::vector::plan::Field;
use crate::target::llvm::Val;

impl<'c> Gang<'_, 'c> {
    /// Does the work of all of a record's loads or stores, if this is the one that leads.
    pub(super) fn access_record(&mut self, op: &Op, field: &Field) {
        let (Op::Load { address, align, .. } | Op::Store { address, align, .. }) = *op else {
            unreachable!("{op:?} is no access")
        };
        if !field.leads {
            return;
        }
        let (b, width, count) = (self.b, self.plan.width, field.values.len() as u32);
        let ty = self.type_of(field.values[0]);
        let own = self.line(address).expect("the plan found it linear").base;
        let start = b.offset(
            own,
            b.i64((field.position as u64).wrapping_neg()),
            ty.size(),
        );
        let align = align.min(ty.size());
        if let Op::Store { .. } = op {
            let vector = |at: usize| self.vector(field.values[at.min(field.values.len() - 1)]);
            let pair = |at| b.permute_pair(vector(at), vector(at + 1), 0..2 * width);
            let order = (0..count * width).map(|cell| cell % count * width + cell / count);
            return b.store(start, b.permute_pair(pair(0), pair(2), order), align);
        }
        let records: Val = b.load(b.vector_ty(b.ty(ty), count * width), start, align);
        for (position, &value) in (0..).zip(field.values.iter()) {
            if let Operand::Value(value) = value {
                let lanes = b.permute(records, (0..width).map(|lane| lane * count + position));
                self.bind(&[value], &[b.freeze(lanes)]);
            }
        }
    }
}
