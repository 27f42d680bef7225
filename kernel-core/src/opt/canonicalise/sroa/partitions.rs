//! Finds how each stack slot is used, and partitions those that can be promoted.
//!
//! Partitions start and end at the edges of the loads and stores, so each access covers whole ones.
//! An `i64` at offset 0 and an `i32` at offset 4 make two `i32` partitions.

use std::ops::Range;

use super::MAX_PROMOTED_BYTES;
use crate::analysis::{Place, StackAddresses};
use crate::ir::*;

/// The most loads or stores that one `Copy` may become.
const MAX_COPY_PARTS: u64 = 128;

/// Bytes of a stack slot that are always accessed together, and that become one SSA variable.
#[derive(Clone, Copy)]
pub struct Partition {
    pub offset: u64,
    pub ty: Type,
}

#[derive(Clone, Default)]
struct Uses {
    /// The offset and type of each load and store.
    typed: Vec<(u64, Type)>,
    copied: bool,
    /// Whether it is loaded at a constant offset.
    loaded: bool,
    /// Whether it is read at a variable one.
    indexed: bool,
    escapes: bool,
    /// Its part of [`Partitions::all`].
    partitions: Range<usize>,
}

impl Uses {
    /// A stack slot that is only ever read at variable offsets has nothing to gain.
    fn is_promotable(&self) -> bool {
        !self.escapes && (self.loaded || !self.indexed)
    }
}

/// The partitions of all stack slots of a function.
pub struct Partitions {
    addresses: StackAddresses,
    slots: Vec<Uses>,
    /// By stack slot, then by offset.
    pub all: Vec<Partition>,
    /// Whether some stack slot must stay in memory.
    pub leaves_slots: bool,
}

impl Partitions {
    pub fn new(function: &Function) -> Partitions {
        let mut found = Partitions {
            addresses: StackAddresses::new(function),
            slots: vec![Uses::default(); function.slots.len()],
            all: Vec::new(),
            leaves_slots: false,
        };
        walk(&function.body, &mut |inst| found.visit(function, inst));
        for uses in &mut found.slots {
            found.leaves_slots |= uses.escapes || uses.indexed;
            if uses.is_promotable() && !uses.typed.is_empty() {
                let start = found.all.len();
                partition_slot(&mut uses.typed, &mut found.all);
                uses.partitions = start..found.all.len();
            }
        }
        found
    }

    fn visit(&mut self, function: &Function, inst: &Inst) {
        match inst.op {
            Op::Load { address, .. } => {
                let ty = function.values[inst.results[0]];
                if let Some((uses, offset)) = self.access(function, address, ty.size()) {
                    uses.typed.push((offset, ty));
                    uses.loaded = true;
                }
            }
            Op::Store { address, value, .. } => {
                let ty = function.type_of(value);
                match self.access(function, address, ty.size()) {
                    Some((uses, offset)) => uses.typed.push((offset, ty)),
                    None => self.escape(address),
                }
                self.escape(value);
            }
            Op::Copy {
                to,
                from,
                size: Operand::Const(_, size),
                align,
            } if size as u64 / align.min(8) <= MAX_COPY_PARTS => {
                match self.access(function, to, size as u64) {
                    Some((uses, _)) => uses.copied = true,
                    None => self.escape(to),
                }
                if let Some((uses, _)) = self.access(function, from, size as u64) {
                    uses.copied = true;
                }
            }
            Op::Offset {
                base, index: by, ..
            } => {
                if let Some(slot) = self.addresses.slot(base) {
                    self.addresses.record(inst, base);
                    self.slots[index(slot)].indexed |= !matches!(by, Operand::Const(..));
                }
            }
            _ => inst.op.for_each_operand(|&operand| self.escape(operand)),
        }
    }

    /// The stack slot's uses and the offset, for an access of `size` bytes at a constant offset. A
    /// stack slot that is too large or is overrun counts as escaping.
    fn access(
        &mut self,
        function: &Function,
        address: Operand,
        size: u64,
    ) -> Option<(&mut Uses, u64)> {
        let Place { slot, offset } = self.addresses.place(address)?;
        let (uses, slot_size) = (&mut self.slots[index(slot)], function.slots[slot].size);
        uses.escapes |= slot_size > MAX_PROMOTED_BYTES || offset.saturating_add(size) > slot_size;
        Some((uses, offset))
    }

    fn escape(&mut self, operand: Operand) {
        if let Some(slot) = self.addresses.slot(operand) {
            self.slots[index(slot)].escapes = true;
        }
    }

    /// Where an address points, if that is at a constant offset in a promotable stack slot.
    pub fn place(&self, address: Operand) -> Option<Place> {
        let place = self.addresses.place(address)?;
        self.slots[index(place.slot)]
            .is_promotable()
            .then_some(place)
    }

    /// Whether the stack slot of a place must still be written, as it is read at variable offsets.
    pub fn keeps_stores(&self, place: Place) -> bool {
        self.slots[index(place.slot)].indexed
    }

    pub fn has_promotable(&self) -> bool {
        !self.all.is_empty() || self.has_promotable_copies()
    }

    pub fn has_promotable_copies(&self) -> bool {
        self.slots
            .iter()
            .any(|uses| uses.copied && uses.is_promotable())
    }

    /// The indices of the partitions that start in the `size` bytes at `place`.
    pub fn indices_at(&self, place: Place, size: u64) -> Range<usize> {
        let own = self.slots[index(place.slot)].partitions.clone();
        let before = |end: u64| {
            own.start + self.all[own.clone()].partition_point(|partition| partition.offset < end)
        };
        before(place.offset)..before(place.offset + size)
    }
}

/// Appends the partitions for the accesses of one stack slot.
fn partition_slot(typed: &mut Vec<(u64, Type)>, partitions: &mut Vec<Partition>) {
    typed.dedup();
    if let [(offset, ty)] = typed[..] {
        return partitions.push(Partition { offset, ty });
    }
    typed.sort_unstable();
    typed.dedup();
    let mut edges: Vec<u64> = typed
        .iter()
        .flat_map(|&(at, ty)| [at, at + ty.size()])
        .collect();
    edges.sort_unstable();
    edges.dedup();
    for pair in edges.windows(2) {
        let (mut offset, end) = (pair[0], pair[1]);
        let near = |limit: u64| typed.partition_point(|&(at, _)| at + Type::I128.size() <= limit);
        let covering = &typed[near(offset)..typed.partition_point(|&(at, _)| at <= offset)];
        let types = covering
            .iter()
            .filter(|&&(at, ty)| at + ty.size() >= end)
            .map(|&(_, ty)| ty);
        let types: Vec<Type> = types.collect();
        while offset < end && !types.is_empty() {
            let size = 1 << (end - offset).ilog2();
            partitions.push(Partition {
                offset,
                ty: partition_type(&types, size),
            });
            offset += size;
        }
    }
}

/// A type of `size` bytes that keeps the bits of all the types that are stored there.
fn partition_type(types: &[Type], size: u64) -> Type {
    match *types {
        [only] if only.size() == size => only,
        _ if size == Type::Ptr.size() && types.contains(&Type::Ptr) => Type::Ptr,
        _ => Type::integer(size).expect("a partition's size is a power of two up to 16"),
    }
}
