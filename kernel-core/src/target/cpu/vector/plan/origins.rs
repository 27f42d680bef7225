//! Chooses which stack slots are interleaved across lanes, and classifies each pointer's memory.
//!
//! In an interleaved stack slot the lanes' copies alternate element by element, so that the same
//! index in every lane is one vector. That scales every offset, so all pointers that are derived
//! from or compared with each other must agree on it. Union-find puts them in one class. A class is
//! interleaved if its [`Provenance`] is only stack slots, and all its accesses have one size.

use rustc_hash::FxHashMap;

use super::Role;
use crate::analysis::{Flat, Memory, MemorySet, Provenance, derived_from};
use crate::ir::*;
use crate::target::lower::Survey;

/// The memory that a pointer is in, as far as it changes the code of an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Stack slots whose lanes are `element` bytes apart, so that offsets grow by the gang's width.
    Interleaved {
        element: u64,
    },
    /// Block memory, which only one host thread touches.
    Shared,
    ReadOnly,
    Unknown,
}

impl Origin {
    pub fn is_interleaved(self) -> bool {
        matches!(self, Origin::Interleaved { .. })
    }
}

/// A node of the union-find forest. Only a root's `memory` and `element` speak for its class.
#[derive(Clone, Copy)]
struct Class {
    parent: usize,
    memory: MemorySet,
    /// The size of its accesses. `Several` also stands for an address that escapes.
    element: Flat<u64>,
}

/// The [`Origin`] of each pointer of a function.
#[derive(Default)]
pub struct Origins {
    provenance: Provenance,
    numbers: FxHashMap<Operand, usize>,
    classes: Vec<Class>,
    /// The size of one lane's stack slots.
    pub slot_bytes: u64,
}

impl Origins {
    pub(super) fn new(survey: &Survey, function: &Function, role: Role) -> Origins {
        let mut origins = Origins::ignoring_copies(survey, function, role);
        walk(&function.body, &mut |inst| {
            if let Op::Copy { to, from, .. } = inst.op {
                origins.access(to, Flat::Several);
                origins.access(from, Flat::Several);
            }
        });
        origins
    }

    /// What the origins would be if each `Copy` were split into accesses of the right size.
    pub(super) fn ignoring_copies(survey: &Survey, function: &Function, role: Role) -> Origins {
        let params = match role {
            Role::Entry => &survey.kernel.params[..],
            Role::Callee(_) => &[],
        };
        let mut origins = Origins {
            provenance: Provenance::new(&survey.kernel.module, function, params),
            ..Origins::default()
        };
        for (to, from) in origins.provenance.derivations().to_vec() {
            origins.unite(to.into(), from);
        }
        walk(&function.body, &mut |inst| origins.add_uses(function, inst));
        let used_slots = function.slots.iter();
        let used_slots =
            used_slots.filter(|&(id, _)| origins.numbers.contains_key(&Operand::Slot(id)));
        origins.slot_bytes = used_slots.map(|(_, slot)| slot.size).sum();
        origins
    }

    pub fn of(&self, pointer: Operand) -> Origin {
        let class = self.numbers.get(&pointer);
        if let Some(class) = class.map(|&number| self.classes[self.find(number)])
            && let Flat::One(element) = class.element
            && class.memory.is_within(Memory::Stack)
        {
            return Origin::Interleaved { element };
        }
        match self.provenance.memory(pointer) {
            memory if memory.is_within(Memory::Shared) => Origin::Shared,
            memory if memory.is_within(MemorySet::READ_ONLY) => Origin::ReadOnly,
            _ => Origin::Unknown,
        }
    }

    /// Bytes from one lane's copy of a stack slot to the next.
    pub fn slot_stride(&self, function: &Function, slot: SlotId) -> u64 {
        let Slot { size, align } = function.slots[slot];
        match self.of(Operand::Slot(slot)) {
            Origin::Interleaved { element } => element,
            _ => size.max(1).next_multiple_of(align),
        }
    }

    /// The stride across lanes of an operand that is not a value. Only a stack slot's is not zero.
    pub fn constant_stride(&self, function: &Function, operand: Operand) -> i64 {
        match operand {
            Operand::Slot(slot) => self.slot_stride(function, slot) as i64,
            _ => 0,
        }
    }

    /// Records what an instruction does with its pointer operands, other than deriving from them.
    fn add_uses(&mut self, function: &Function, inst: &Inst) {
        let aligned = |ty: Type, align| match align < ty.size() {
            true => Flat::Several,
            false => Flat::One(ty.size()),
        };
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
