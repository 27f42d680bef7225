//! Chooses the layout of each stack slot, and finds the memory that each pointer is in.
//!
//! Each lane needs its own copy of a stack slot. As in ISPC, the copies are stored as a structure
//! of arrays (SoA) if possible, so that the same index in every lane is one contiguous vector:
//!
//! ```text
//! plain:  a[0] a[1] a[2] of lane 0 | a[0] a[1] a[2] of lane 1 | ...
//! SoA:    a[0] of lanes 0, 1, ...  | a[1] of lanes 0, 1, ...  | a[2] of lanes 0, 1, ...
//! ```
//!
//! That layout multiplies every offset by the gang's width. So all pointers that are derived from
//! or compared with each other must agree on it, and union-find puts them in one class. A class
//! gets the SoA layout if its [`Provenance`] is only stack slots, all its accesses have one size,
//! and none of its addresses escapes.

use rustc_hash::FxHashMap;

use super::Role;
use crate::analysis::{Flat, Memory, MemorySet, Provenance, derived_from};
use crate::ir::*;
use crate::target::lower::KernelSummary;

/// The memory that a pointer is in, as far as it changes the code of an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// Stack slots in the SoA layout, whose lanes are `element` bytes apart.
    Soa {
        element: u64,
    },
    /// Shared memory, which only one host thread touches, since it runs the whole block.
    Shared,
    ReadOnly,
    Unknown,
}

impl Storage {
    pub fn is_soa(self) -> bool {
        matches!(self, Storage::Soa { .. })
    }
}

/// A node of the union-find forest. Only a root's `memory` and `element` are valid for its class.
#[derive(Clone, Copy)]
struct Class {
    parent: usize,
    memory: MemorySet,
    /// The size of its accesses. `Several` also stands for an address that escapes.
    element: Flat<u64>,
}

/// The [`Storage`] of each pointer of a function.
#[derive(Default)]
pub struct StorageMap {
    provenance: Provenance,
    numbers: FxHashMap<Operand, usize>,
    classes: Vec<Class>,
    /// The size of one lane's stack slots.
    pub slot_bytes: u64,
}

impl StorageMap {
    pub(super) fn new(summary: &KernelSummary, function: &Function, role: Role) -> StorageMap {
        let mut storage = StorageMap::ignoring_copies(summary, function, role);
        walk(&function.body, &mut |inst| {
            if let Op::Copy { to, from, .. } = inst.op {
                storage.access(to, Flat::Several);
                storage.access(from, Flat::Several);
            }
        });
        storage
    }

    /// What the result would be if each `Copy` were split into accesses of the right size.
    pub(super) fn ignoring_copies(
        summary: &KernelSummary,
        function: &Function,
        role: Role,
    ) -> StorageMap {
        let params = match role {
            Role::Entry => &summary.kernel.params[..],
            Role::Callee(_) => &[],
        };
        let mut storage = StorageMap {
            provenance: Provenance::new(&summary.kernel.module, function, params),
            ..StorageMap::default()
        };
        for (to, from) in storage.provenance.derivations().to_vec() {
            storage.unite(to.into(), from);
        }
        walk(&function.body, &mut |inst| storage.add_uses(function, inst));
        let used_slots = function.slots.iter();
        let used_slots =
            used_slots.filter(|&(id, _)| storage.numbers.contains_key(&Operand::StackSlot(id)));
        storage.slot_bytes = used_slots.map(|(_, slot)| slot.size).sum();
        storage
    }

    pub fn of(&self, pointer: Operand) -> Storage {
        let class = self.numbers.get(&pointer);
        if let Some(class) = class.map(|&number| self.classes[self.find(number)])
            && let Flat::One(element) = class.element
            && class.memory.is_within(Memory::Stack)
        {
            return Storage::Soa { element };
        }
        match self.provenance.memory(pointer) {
            memory if memory.is_within(Memory::Shared) => Storage::Shared,
            memory if memory.is_within(MemorySet::READ_ONLY) => Storage::ReadOnly,
            _ => Storage::Unknown,
        }
    }

    /// Bytes from one lane's copy of a stack slot to the next.
    pub fn slot_stride(&self, function: &Function, slot: StackSlotId) -> u64 {
        let StackSlot { size, align, .. } = function.slots[slot];
        match self.of(Operand::StackSlot(slot)) {
            Storage::Soa { element } => element,
            _ => size.max(1).next_multiple_of(align),
        }
    }

    /// The factor by which the layout multiplies an offset from `base`.
    pub fn offset_scale(&self, base: Operand, width: u32) -> u32 {
        if self.of(base).is_soa() { width } else { 1 }
    }

    /// The stride across lanes of an operand that is not a value. Only a stack slot's is not zero.
    pub fn fixed_stride(&self, function: &Function, operand: Operand) -> i64 {
        match operand {
            Operand::StackSlot(slot) => self.slot_stride(function, slot) as i64,
            _ => 0,
        }
    }

    /// Records what an instruction does with its pointer operands, other than deriving from them.
    fn add_uses(&mut self, function: &Function, inst: &Inst) {
        let aligned = |ty: Type, align| match align < ty.size() {
            true => Flat::Several,
            false => Flat::One(ty.size()),
        };
        // The size of the access through the first pointer operand, and through each later one.
        // An operand that is used in any other way, such as a pointer that is stored, escapes.
        let (first, others) = match inst.op {
            Op::Compare(_, left, right) if function.type_of(left) == Type::Ptr => {
                self.unite(left, right);
                (Flat::None, Flat::None)
            }
            Op::Load { align, .. } => {
                (aligned(function.values[inst.results[0]], align), Flat::None)
            }
            Op::Store { value, align, .. } => {
                (aligned(function.type_of(value), align), Flat::Several)
            }
            Op::Loop { .. } | Op::Break { .. } | Op::Continue { .. } | Op::Copy { .. } => {
                (Flat::None, Flat::None)
            }
            ref op if derived_from(op).is_some() => return,
            _ => (Flat::Several, Flat::Several),
        };
        let mut element = first;
        inst.op.for_each_operand(|&operand| {
            if function.type_of(operand) == Type::Ptr {
                self.access(operand, std::mem::replace(&mut element, others));
            }
        });
    }

    fn find(&self, mut number: usize) -> usize {
        while self.classes[number].parent != number {
            number = self.classes[number].parent;
        }
        number
    }

    fn class(&mut self, pointer: Operand) -> usize {
        let fresh = self.classes.len();
        let number = *self.numbers.entry(pointer).or_insert(fresh);
        if number == fresh {
            self.classes.push(Class {
                parent: fresh,
                memory: self.provenance.memory(pointer),
                element: Flat::None,
            });
        }
        self.find(number)
    }

    fn access(&mut self, pointer: Operand, element: Flat<u64>) {
        let number = self.class(pointer);
        self.classes[number].element = self.classes[number].element.join(element);
    }

    /// Null and dangling pointers reach nothing, so they join no class.
    fn unite(&mut self, first: Operand, second: Operand) {
        let is_void = |pointer| matches!(pointer, Operand::Const(..) | Operand::Undef(_));
        if is_void(first) || is_void(second) {
            return;
        }
        let (first, second) = (self.class(first), self.class(second));
        let (old, young) = (first.min(second), first.max(second));
        let merged = self.classes[young];
        self.classes[young].parent = old;
        let class = &mut self.classes[old];
        class.memory = class.memory | merged.memory;
        class.element = class.element.join(merged.element);
    }
}
