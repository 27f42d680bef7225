//! The interpreter's memory.
//!
//! An address has an allocation's number, counted from 1, in its upper half, and an offset in its
//! lower half. Each byte records whether it is part of an address, so that the pointers in a
//! constant can be found and relocated.
//!
//! A constant such as `&[1, 2]` points into a stack slot after its function has returned. So stack
//! slots are not freed on return, but by a mark-and-sweep collection.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::machine::Word;
use super::{MAX_MEMORY, Trap};
use crate::ir::{Data, Global, GlobalId, Module};

/// The bytes that each allocation is charged beyond its size.
const OVERHEAD: u64 = 64;
/// The least number of bytes that are allocated between two collections.
const COLLECTION_GAP: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Allocation {
    pub bytes: Vec<u8>,
    pub align: u64,
    /// Which bytes are parts of addresses. It stays empty until one is.
    provenance: Vec<bool>,
    /// The global that this allocation holds, if any. That makes it read-only.
    pub global: Option<GlobalId>,
}

impl Allocation {
    /// The offset and value of each address held.
    pub fn addresses(&self) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        let mut at = 0;
        while at + 8 <= self.provenance.len() {
            if self.provenance[at] {
                let bytes = self.bytes[at..at + 8].try_into().expect("eight bytes");
                found.push((at, u64::from_le_bytes(bytes)));
                at += 7;
            }
            at += 1;
        }
        found
    }
}

#[derive(Default)]
pub(super) struct Memory {
    allocations: Vec<Allocation>,
    free: Vec<usize>,
    roots: Vec<u64>,
    globals: FxHashMap<GlobalId, u64>,
    used: u64,
    used_after_collection: u64,
}

/// The index of the allocation that an address belongs to, even if it is up to 2 GiB out of bounds.
pub(super) fn allocation_index(address: u64) -> usize {
    ((address.wrapping_add(1 << 31) >> 32) as usize).wrapping_sub(1)
}

pub(super) fn start_of(index: usize) -> u64 {
    (index as u64 + 1) << 32
}

const OUT_OF_BOUNDS: Trap = Trap::Undefined("reaches outside an allocation");

impl Memory {
    pub fn allocate(&mut self, size: u64, align: u64) -> Result<u64, Trap> {
        self.used = self.used.saturating_add(size).saturating_add(OVERHEAD);
        if self.used > MAX_MEMORY {
            return Err(Trap::MemoryLimit);
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.allocations.push(Allocation::default());
            self.allocations.len() - 1
        });
        let allocation = &mut self.allocations[index];
        allocation.bytes = vec![0; size as usize];
        allocation.align = align;
        Ok(start_of(index))
    }

    /// Allocates memory that is never collected.
    pub fn allocate_root(&mut self, size: u64, align: u64) -> Result<u64, Trap> {
        let address = self.allocate(size, align)?;
        self.roots.push(address);
        Ok(address)
    }

    pub fn global(&mut self, module: &Module, id: GlobalId) -> Result<u64, Trap> {
        if let Some(&address) = self.globals.get(&id) {
            return Ok(address);
        }
        let no_data = Data {
            bytes: Vec::new(),
            align: 1,
            pointers: Vec::new(),
        };
        let data = match &module.globals[id] {
            Global::Constant(data) => data,
            Global::Symbol => &no_data,
            _ => return Err(Trap::NeedsLaunch),
        };
        let address = self.allocate_root(data.bytes.len() as u64, data.align)?;
        self.globals.insert(id, address);
        self.write_bytes(address, &data.bytes)?;
        for &(offset, target) in &data.pointers {
            let distance = self.load(address + offset, 8)?.bits as u64;
            let target = self.global(module, target).inspect_err(|_| {
                self.globals.remove(&id);
            })?;
            let pointer = Word::address(target.wrapping_add(distance));
            self.store(address + offset, 8, pointer)?;
        }
        self.allocations[allocation_index(address)].global = Some(id);
        Ok(address)
    }

    pub fn allocation(&self, index: usize) -> Result<&Allocation, Trap> {
        self.allocations.get(index).ok_or(OUT_OF_BOUNDS)
    }

    fn locate(&self, address: u64, size: u64) -> Result<(usize, Range<usize>), Trap> {
        let index = ((address >> 32) as usize).wrapping_sub(1);
        let start = address as u32 as usize;
        let allocations: &[Allocation] = &self.allocations;
        if index >= allocations.len()
            || size > MAX_MEMORY
            || start + size as usize > allocations[index].bytes.len()
        {
            let empty = allocations.get(index).filter(|one| one.bytes.is_empty());
            let symbol = empty.and_then(|one| one.global);
            return Err(symbol.map_or(OUT_OF_BOUNDS, Trap::ReadsSymbol));
        }
        Ok((index, start..start + size as usize))
    }

    fn writable(
        &mut self,
        address: u64,
        size: u64,
    ) -> Result<(&mut Allocation, Range<usize>), Trap> {
        let (index, range) = self.locate(address, size)?;
        match &mut self.allocations[index] {
            Allocation {
                global: Some(_), ..
            } => Err(Trap::Undefined("writes to a constant")),
            allocation => Ok((allocation, range)),
        }
    }

    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], Trap> {
        if size == 0 {
            return Ok(&[]);
        }
        let (index, range) = self.locate(address, size)?;
        Ok(&self.allocations[index].bytes[range])
    }

    pub fn write_bytes(&mut self, address: u64, bytes: &[u8]) -> Result<(), Trap> {
        let (allocation, range) = self.writable(address, bytes.len() as u64)?;
        allocation.bytes[range].copy_from_slice(bytes);
        Ok(())
    }

    // Loads and stores use plain loops over slices, as those are quick without optimisation.

    pub fn load(&self, address: u64, size: u64) -> Result<Word, Trap> {
        let (index, range) = self.locate(address, size)?;
        let allocation = &self.allocations[index];
        let (bytes, provenance): (&[u8], &[bool]) = (&allocation.bytes, &allocation.provenance);
        let mut word = Word::number(0);
        let mut at = range.end;
        while at > range.start {
            at -= 1;
            word.bits = word.bits << 8 | bytes[at] as u128;
            word.provenance =
                word.provenance << 1 | (at < provenance.len() && provenance[at]) as u16;
        }
        Ok(word)
    }

    pub fn store(&mut self, address: u64, size: u64, mut word: Word) -> Result<(), Trap> {
        let (allocation, range) = self.writable(address, size)?;
        if word.provenance != 0 {
            allocation.provenance.resize(allocation.bytes.len(), false);
        }
        let (bytes, provenance): (&mut [u8], &mut [bool]) =
            (&mut allocation.bytes, &mut allocation.provenance);
        let mut at = range.start;
        while at < range.end {
            bytes[at] = word.bits as u8;
            if at < provenance.len() {
                provenance[at] = word.provenance & 1 != 0;
            }
            word.bits >>= 8;
            word.provenance >>= 1;
            at += 1;
        }
        Ok(())
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), Trap> {
        if size == 0 {
            return Ok(());
        }
        let (index, range) = self.locate(from, size)?;
        let source = &self.allocations[index];
        let bytes = source.bytes[range.clone()].to_vec();
        let provenance = source.provenance.get(range).map(<[bool]>::to_vec);
        let (target, range) = self.writable(to, size)?;
        target.bytes[range.clone()].copy_from_slice(&bytes);
        if let Some(provenance) = provenance {
            target.provenance.resize(target.bytes.len(), false);
            target.provenance[range].copy_from_slice(&provenance);
        } else if let Some(provenance) = target.provenance.get_mut(range) {
            provenance.fill(false);
        }
        Ok(())
    }

    pub fn wants_collection(&self) -> bool {
        let kept = self.used_after_collection;
        self.used > kept + COLLECTION_GAP + kept.min((MAX_MEMORY - kept) / 2)
    }

    /// Frees every allocation that cannot be reached from the roots or from `registers`.
    pub fn collect(&mut self, registers: &[Word]) {
        let held = registers.iter().filter(|word| word.provenance != 0);
        let mut pending = self.roots.clone();
        pending.extend(held.flat_map(|word| [word.bits as u64, (word.bits >> 64) as u64]));
        let mut live = vec![false; self.allocations.len()];
        self.used = 0;
        while let Some(address) = pending.pop() {
            let index = allocation_index(address);
            if live.get(index) == Some(&false) {
                live[index] = true;
                let allocation = &self.allocations[index];
                self.used += allocation.bytes.len() as u64 + OVERHEAD;
                pending.extend(allocation.addresses().iter().map(|&(_, address)| address));
            }
        }
        self.free = (0..live.len()).filter(|&index| !live[index]).collect();
        for &index in &self.free {
            self.allocations[index] = Allocation::default();
        }
        self.used_after_collection = self.used;
    }
}
