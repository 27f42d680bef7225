//! Splits addresses into a stack slot and an offset, for the passes that take stack slots apart.
//!
//! It follows only chains of `offset`. Those passes treat any other use of an address as an escape,
//! so they need less than [`Provenance`](super::Provenance), and can fill this in during their
//! walk.

use super::constant_offset;
use crate::ir::*;

/// A stack slot and a constant offset in it, which may be out of bounds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub slot: StackSlotId,
    pub offset: u64,
}

impl Place {
    /// The place `bytes` further on.
    pub fn plus(self, bytes: u64) -> Place {
        let offset = self.offset.wrapping_add(bytes);
        Place { offset, ..self }
    }
}

/// For each value that is an offset from a stack slot: that slot, and the offset if it is constant.
pub struct StackAddresses(Vec<Option<(StackSlotId, Option<u64>)>>);

impl StackAddresses {
    /// An empty table for the values of `function`.
    pub fn new(function: &Function) -> StackAddresses {
        StackAddresses(vec![None; function.values.len()])
    }

    /// Records `inst`, an `Offset` from `base`. Instructions must come in program order.
    pub fn record(&mut self, inst: &Inst, base: Operand) {
        if let Some((slot, offset)) = self.get(base) {
            let step = offset.zip(constant_offset(&inst.op));
            let offset = step.map(|(offset, (_, bytes))| offset.wrapping_add(bytes));
            self.0[index(inst.results[0])] = Some((slot, offset));
        }
    }

    /// The stack slot that an address is in, at any offset.
    pub fn slot(&self, address: Operand) -> Option<StackSlotId> {
        Some(self.get(address)?.0)
    }

    /// Where an address points, if it is a constant offset from a stack slot.
    pub fn place(&self, address: Operand) -> Option<Place> {
        let (slot, offset) = self.get(address)?;
        offset.map(|offset| Place { slot, offset })
    }

    fn get(&self, address: Operand) -> Option<(StackSlotId, Option<u64>)> {
        match address {
            Operand::StackSlot(slot) => Some((slot, Some(0))),
            Operand::Value(value) => *self.0.get(index(value))?,
            _ => None,
        }
    }
}
