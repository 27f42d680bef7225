//! Turns the interpreter's allocations into constant globals.

use rustc_hash::FxHashMap;

use super::Trap;
use super::memory::{Memory, allocation_index, start_of};
use crate::ir::{Data, Global, GlobalId, Module};

/// Creates a global for the allocation at `address`, and one for each allocation that it points to.
pub(super) fn to_global(
    module: &mut Module,
    memory: &Memory,
    address: u64,
) -> Result<GlobalId, Trap> {
    let mut exporter = Exporter {
        module,
        memory,
        globals: FxHashMap::default(),
        unlinked: Vec::new(),
    };
    let root = exporter.global(allocation_index(address))?;
    while let Some((global, mut data, addresses)) = exporter.unlinked.pop() {
        for (offset, address) in addresses {
            let target = allocation_index(address);
            let distance = address.wrapping_sub(start_of(target));
            data.bytes[offset..offset + 8].copy_from_slice(&distance.to_le_bytes());
            data.pointers
                .push((offset as u64, exporter.global(target)?));
        }
        exporter.module.globals[global] = Global::Constant(data);
    }
    Ok(root)
}

/// A reserved global, its data, and the addresses in that data which are still to be relocated.
type Unlinked = (GlobalId, Data, Vec<(usize, u64)>);

struct Exporter<'a> {
    module: &'a mut Module,
    memory: &'a Memory,
    globals: FxHashMap<usize, GlobalId>,
    unlinked: Vec<Unlinked>,
}

impl Exporter<'_> {
    fn global(&mut self, index: usize) -> Result<GlobalId, Trap> {
        let allocation = self.memory.allocation(index)?;
        if let Some(known) = allocation.global.or(self.globals.get(&index).copied()) {
            return Ok(known);
        }
        let data = Data {
            bytes: allocation.bytes.clone(),
            align: allocation.align,
            pointers: Vec::new(),
        };
        let addresses = allocation.addresses();
        let globals = &mut self.module.globals;
        let id = if addresses.is_empty() {
            let global = Global::Constant(data);
            let equal = globals
                .iter()
                .find(|(_, other)| **other == global)
                .map(|(id, _)| id);
            equal.unwrap_or_else(|| globals.alloc(global))
        } else {
            // This placeholder equals no constant, so nothing is merged with it before it is filled
            // in.
            let id = globals.alloc(Global::Shared { size: 0 });
            self.unlinked.push((id, data, addresses));
            id
        };
        self.globals.insert(index, id);
        Ok(id)
    }
}
