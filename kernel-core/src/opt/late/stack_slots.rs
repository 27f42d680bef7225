//! Removes stack slots that SROA cannot, because a variable indexes them.
//!
//! A stack slot that is never read loses its stores (dead-store elimination). One that only ever
//! holds constants becomes a constant global. One that only ever holds a copy of read-only memory
//! is replaced by that memory, as in LLVM's `isOnlyCopiedFromConstantMemory`.
//!
//! The order of the accesses does not matter. A stack slot starts undefined, so it may as well
//! start with the one thing that is ever written there.
//!
//! ```text
//! slot $local size 64 align 4
//! copy $local, %by_value, 64        =>      %at = offset %by_value, %i, 4
//! %at = offset $local, %i, 4                %x: f32 = load %at
//! %x: f32 = load %at
//! ```

use rustc_hash::FxHashMap;

use crate::analysis::{Definitions, Flat, Provenance, derived_from};
use crate::ir::*;
use crate::opt::edit::{self, Builder};

/// The largest stack slot, in bytes, that becomes a constant.
const MAX_CONSTANT_BYTES: u64 = 1 << 16;

/// What is written to a stack slot.
#[derive(Clone, Default, PartialEq)]
enum Writes {
    #[default]
    Nothing,
    /// Each byte, if it is written.
    Constants(Vec<Option<u8>>),
    /// The bytes of the read-only memory at this pointer and offset.
    CopyOf(Operand, u64),
    Anything,
}

#[derive(Clone, Default)]
struct Usage {
    read: bool,
    escapes: bool,
    writes: Writes,
}

/// Returns whether anything changed.
pub fn run(module: &mut Module, function: &mut Function, params: &[KernelParam]) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let provenance = Provenance::new(module, function, params);
    let mut collector = Collector {
        module,
        function,
        params,
        provenance: &provenance,
        definitions: Definitions::new(function),
        usages: vec![Usage::default(); function.slots.len()],
        merged: Vec::new(),
    };
    walk(&function.body, &mut |inst| collector.visit(inst));
    collector.propagate_merged();
    let usages = collector.usages;

    let site = function.body[0].site;
    let mut prologue = Region::new();
    // For each stack slot that is removed, the address that its readers use instead.
    let mut replacements = FxHashMap::default();
    for ((id, slot), usage) in function.slots.clone().into_iter().zip(usages) {
        let replacement = match usage.writes {
            _ if usage.escapes => continue,
            Writes::Nothing => continue,
            _ if !usage.read => Operand::StackSlot(id),
            Writes::Anything => continue,
            Writes::CopyOf(base, distance) => {
                Builder::new(function, &mut prologue, site).offset(base, distance)
            }
            Writes::Constants(bytes) => {
                let bytes = bytes.into_iter().map(Option::unwrap_or_default).collect();
                Operand::Global(module.globals.alloc(Global::Constant(Data {
                    bytes,
                    align: slot.align,
                    pointers: Vec::new(),
                })))
            }
        };
        replacements.insert(id, replacement);
    }
    let is_removed = |address| matches!(provenance.object(address), Flat::One(Operand::StackSlot(slot)) if replacements.contains_key(&slot));
    edit::remove_if(&mut function.body, &|op| match *op {
        Op::Store { address: to, .. } | Op::Copy { to, .. } => is_removed(to),
        _ => false,
    });
    walk_mut(&mut function.body, &mut |inst| {
        inst.op.for_each_operand_mut(|operand| {
            if let Operand::StackSlot(slot) = operand
                && let Some(&replacement) = replacements.get(slot)
            {
                *operand = replacement;
            }
        });
    });
    function.body.splice(0..0, prologue);
    !replacements.is_empty()
}

struct Collector<'a> {
    module: &'a Module,
    function: &'a Function,
    params: &'a [KernelParam],
    usages: Vec<Usage>,
    /// The pointers that may be into several objects, and are used for more than reading.
    merged: Vec<Operand>,
    provenance: &'a Provenance,
    definitions: Definitions<'a>,
}

impl Collector<'_> {
    fn update(&mut self, pointer: Operand, change: impl FnOnce(&mut Usage)) {
        match self.provenance.object(pointer) {
            Flat::One(Operand::StackSlot(slot)) => change(&mut self.usages[index(slot)]),
            Flat::Several => {
                let mut usage = Usage::default();
                change(&mut usage);
                if usage.escapes || usage.writes != Writes::Nothing {
                    self.merged.push(pointer);
                }
            }
            _ => {}
        }
    }

    /// Accounts for the pointers that may be into several objects. A stack slot is taken to be read
    /// through each of them, and escapes if one is used for anything else.
    fn propagate_merged(&mut self) {
        let mut sources = FxHashMap::<Operand, Vec<Operand>>::default();
        for &(to, from) in self.provenance.derivations() {
            if self.provenance.object(to.into()) == Flat::Several {
                self.update(from, |usage| usage.read = true);
                sources.entry(to.into()).or_default().push(from);
            }
        }
        while let Some(pointer) = self.merged.pop() {
            for from in sources.remove(&pointer).unwrap_or_default() {
                self.update(from, |usage| usage.escapes = true);
            }
        }
    }

    fn visit(&mut self, inst: &Inst) {
        match inst.op {
            Op::Loop { .. } | Op::Break { .. } | Op::Continue { .. } => {}
            ref op if derived_from(op).is_some() => {}
            Op::Compare(_, a, b) => {
                // Two stack slots with equal contents would become one place.
                let differ =
                    self.provenance.object(a).join(self.provenance.object(b)) == Flat::Several;
                [a, b]
                    .into_iter()
                    .for_each(|pointer| self.update(pointer, |usage| usage.escapes |= differ));
            }
            Op::Load { address, .. } => self.update(address, |usage| usage.read = true),
            Op::Store { address, value, .. } => {
                self.update(value, |usage| usage.escapes = true);
                let written = match value {
                    Operand::Const(ty, bits) => {
                        self.constant(address, &bits.to_le_bytes()[..ty.size() as usize])
                    }
                    _ if let Some(&Op::Load { address: from, .. }) =
                        self.definitions.get(value) =>
                    {
                        self.copy(address, from)
                    }
                    _ => None,
                };
                self.write(address, written);
            }
            Op::Copy { to, from, .. } => {
                self.update(from, |usage| usage.read = true);
                self.write(to, self.copy(to, from));
            }
            _ => inst
                .op
                .for_each_operand(|&operand| self.update(operand, |usage| usage.escapes = true)),
        }
    }

    /// What a stack slot holds after a store of `bytes`, if that agrees with its other stores.
    fn constant(&self, address: Operand, bytes: &[u8]) -> Option<Writes> {
        let (Operand::StackSlot(slot), at) = self.definitions.split_address(address) else {
            return None;
        };
        let size =
            Some(self.function.slots[slot].size).filter(|&size| size <= MAX_CONSTANT_BYTES)?;
        let mut all = match &self.usages[index(slot)].writes {
            Writes::Nothing => vec![None; size as usize],
            Writes::Constants(all) => all.clone(),
            _ => return None,
        };
        let place = all.get_mut(at as usize..)?.get_mut(..bytes.len())?;
        let agrees = place
            .iter_mut()
            .zip(bytes)
            .all(|(old, &new)| *old.get_or_insert(new) == new);
        agrees.then_some(Writes::Constants(all))
    }

    /// What a stack slot holds after a copy, if the source is read-only and could replace it: it
    /// must have as many bytes, and be as well aligned.
    fn copy(&self, to: Operand, from: Operand) -> Option<Writes> {
        let (Operand::StackSlot(id), at) = self.definitions.split_address(to) else {
            return None;
        };
        let (base, source_at) = self.definitions.split_address(from);
        let position = self
            .function
            .params
            .iter()
            .position(|&param| base == param.into());
        let (size, align) = match (
            base,
            position.and_then(|position| self.params.get(position)),
        ) {
            (_, Some(&KernelParam::Bytes { size, align })) => (size, align),
            (Operand::Global(global), _) => match &self.module.globals[global] {
                Global::Constant(data) => (data.bytes.len() as u64, data.align),
                _ => return None,
            },
            _ => return None,
        };
        let (slot, distance) = (self.function.slots[id], source_at.checked_sub(at)?);
        let fits = distance.checked_add(slot.size)? <= size
            && (align | distance).is_multiple_of(slot.align);
        let (old, new) = (
            &self.usages[index(id)].writes,
            Writes::CopyOf(base, distance),
        );
        (fits && (*old == Writes::Nothing || *old == new)).then_some(new)
    }

    fn write(&mut self, address: Operand, writes: Option<Writes>) {
        self.update(address, |usage| {
            usage.writes = writes.unwrap_or(Writes::Anything)
        });
    }
}
