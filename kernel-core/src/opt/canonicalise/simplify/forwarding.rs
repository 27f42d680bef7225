//! Store-to-load forwarding and redundant-load elimination.
//!
//! A short list holds the value that each recently accessed address contains. A store removes the
//! entries that it may alias, and an operation with unknown effects removes them all. A load from
//! read-only memory is invariant, so it is numbered like a pure operation, or folded if it reads a
//! constant global.
//!
//! ```text
//! store %p, %x                      store %p, %x
//! store $local, 1i32          =>    store $local, 1i32
//! %y: i32 = load %p                 return(%x)
//! return(%y)
//! ```

use super::Simplifier;
use crate::analysis::{contains, may_clobber_memory};
use crate::ir::*;
use crate::opt::edit::byte_offset;

/// How many accesses are remembered.
const MAX_ENTRIES: usize = 48;

/// Addresses and what they hold, oldest first. An entry that one path removes is never restored, so
/// the entries that are left after a block hold on every path through it.
#[derive(Default)]
pub struct AvailableValues {
    entries: Vec<Entry>,
    /// How many entries there have ever been.
    count: usize,
}

struct Entry {
    address: Operand,
    value: Operand,
    number: usize,
}

impl AvailableValues {
    pub fn mark(&self) -> usize {
        self.count
    }

    /// Forgets what was learned since `mark`.
    pub fn restore(&mut self, mark: usize) {
        while self.entries.pop_if(|entry| entry.number >= mark).is_some() {}
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Forgets what an earlier iteration of a loop may have changed.
    pub fn enter_loop(&mut self, body: &Region) {
        if !self.entries.is_empty() && contains(body, &may_clobber_memory) {
            self.clear();
        }
    }

    fn insert(&mut self, address: Operand, value: Operand) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.remove(0);
        }
        self.entries.push(Entry {
            address,
            value,
            number: self.count,
        });
        self.count += 1;
    }
}

impl Simplifier<'_> {
    pub(super) fn load(&mut self, inst: Inst) {
        let Op::Load { address, .. } = inst.op else {
            unreachable!("only loads come here")
        };
        let result = inst.results[0];
        let ty = self.table.function.values[result];
        let is_invariant = self.table.memory(address).is_read_only();
        let available = if is_invariant {
            self.read_constant(address, ty)
                .or_else(|| self.table.find(&inst.op, ty).map(Operand::from))
        } else {
            let same =
                |entry: &&Entry| entry.address == address && self.table.type_of(entry.value) == ty;
            let entry = self.memory.entries.iter().find(same);
            (entry.map(|entry| entry.value)).or_else(|| self.part_of_constant(address, ty))
        };
        if let Some(available) = available {
            return self.replace(result, available);
        }
        if is_invariant {
            self.table.define_as(result, &inst.op, None);
        } else {
            self.table.define(result);
            self.memory.insert(address, result.into());
        }
        self.out.push(inst);
    }

    /// The value at `address`, if a wider constant was stored over it, as a struct's copy does.
    fn part_of_constant(&self, address: Operand, ty: Type) -> Option<Operand> {
        let (base, start) = self.table.split_address(address);
        self.memory.entries.iter().find_map(|entry| {
            let Operand::Const(whole, bits) = entry.value else {
                return None;
            };
            let (whole_base, whole_start) = self.table.split_address(entry.address);
            let skipped = start.wrapping_sub(whole_start);
            (whole_base == base && skipped <= whole.size().checked_sub(ty.size())?)
                .then(|| Operand::constant(ty, bits >> (8 * skipped)))
        })
    }

    pub(super) fn store(&mut self, inst: Inst) {
        let Op::Store { address, value, .. } = inst.op else {
            unreachable!("only stores come here")
        };
        if matches!(value, Operand::Undef(_)) {
            return;
        }
        let mut entries = std::mem::take(&mut self.memory.entries);
        entries.retain(|entry| !self.may_overlap((entry.address, entry.value), (address, value)));
        self.memory.entries = entries;
        self.memory.insert(address, value);
        self.out.push(inst);
    }

    /// Whether two accesses, each an address and a value, may share a byte.
    fn may_overlap(&self, a: (Operand, Operand), b: (Operand, Operand)) -> bool {
        let table = &self.table;
        let ((base_a, at_a), (base_b, at_b)) = (table.split_address(a.0), table.split_address(b.0));
        if base_a == base_b {
            return at_b.wrapping_sub(at_a) < table.type_of(a.1).size()
                || at_a.wrapping_sub(at_b) < table.type_of(b.1).size();
        }
        table.underlying_object(a.0) == table.underlying_object(b.0)
            || table.memory(a.0).may_alias(table.memory(b.0))
    }

    /// Folds a load at a constant offset in a constant global, which may hold a pointer to another.
    fn read_constant(&mut self, address: Operand, ty: Type) -> Option<Operand> {
        let (Operand::Global(global), start) = self.table.split_address(address) else {
            return None;
        };
        let Global::Constant(data) = &self.module.globals[global] else {
            return None;
        };
        let end = start.checked_add(ty.size())?;
        let bytes = data.bytes.get(start as usize..end as usize)?;
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let first = data
            .pointers
            .partition_point(|&(at, _)| at + Type::Ptr.size() <= start);
        let target = match data.pointers.get(first).filter(|&&(at, _)| at < end) {
            None => return Some(Operand::constant(ty, bits)),
            Some(&(at, target)) if at == start && matches!(ty, Type::Ptr | Type::I64) => target,
            Some(_) => return None,
        };
        let in_bounds = matches!(&self.module.globals[target], Global::Constant(data) if bits <= data.bytes.len() as u128);
        let pointer = self.compute(
            byte_offset(Operand::Global(target), bits as u64, in_bounds),
            Type::Ptr,
            None,
        );
        Some(if ty == Type::Ptr {
            pointer
        } else {
            self.compute(Op::Cast(Cast::Bits, pointer), ty, None)
        })
    }
}
