//! The address spaces that instructions access: global, constant, shared and local memory.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use kernel_sim::{Shape, limits};

/// An address space, in which only some regions may be accessed.
#[derive(Clone, Default)]
pub struct Memory {
    regions: Vec<(u64, Vec<u8>)>,
}

impl Memory {
    /// Adds a region that starts at `address`.
    pub fn map(&mut self, address: u64, bytes: Vec<u8>) {
        self.regions.push((address, bytes));
    }

    /// The `len` bytes at `address`, which must lie within one region.
    pub fn bytes(&self, address: u64, len: usize) -> Result<&[u8]> {
        let (region, range) = self.locate(address, len)?;
        Ok(&self.regions[region].1[range])
    }

    pub(crate) fn read(&self, address: u64) -> Result<u32> {
        Ok(u32::from_le_bytes(self.bytes(address, 4)?.try_into()?))
    }

    pub(crate) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let (region, range) = self.locate(address, bytes.len())?;
        self.regions[region].1[range].copy_from_slice(bytes);
        Ok(())
    }

    fn locate(&self, address: u64, len: usize) -> Result<(usize, Range<usize>)> {
        let mut regions = self.regions.iter().enumerate();
        let found = regions.find_map(|(region, (base, bytes))| {
            let start = address.checked_sub(*base)? as usize;
            let end = start.checked_add(len)?;
            (end <= bytes.len()).then_some((region, start..end))
        });
        found.with_context(|| format!("{len} bytes at {address:#x} are out of bounds"))
    }
}

/// A thread's stack grows down from this address.
const STACK_BYTES: u32 = 1 << 14;

/// Where an offset in a constant bank lies, in the one address space that holds all the banks.
pub fn constant_address(bank: u32, offset: u32) -> u64 {
    u64::from(bank) << 32 | u64::from(offset)
}

/// The parts of constant bank 0 that the driver is known to fill.
pub fn constant_bank(shape: Shape, params: &[u8]) -> Memory {
    const EXTENTS: u64 = 0;
    const STACK_POINTER: u64 = 0x28;
    const GLOBAL_DESCRIPTOR: u64 = 0x208;
    const PARAMS: u64 = 0x210;

    let extents = shape.block.into_iter().chain(shape.grid);
    let mut bank = Memory::default();
    bank.map(EXTENTS, extents.flat_map(u32::to_le_bytes).collect());
    bank.map(STACK_POINTER, STACK_BYTES.to_le_bytes().into());
    // Every kernel loads this, but nothing here depends on its value.
    bank.map(GLOBAL_DESCRIPTOR, vec![0; 8]);
    bank.map(PARAMS, params.to_vec());
    bank
}

/// A block's shared memory. It holds NaNs, so that reading the wrong place shows in the results.
pub fn shared() -> Memory {
    const RESERVED_BYTES: u64 = 1024;
    let mut memory = Memory::default();
    let bytes = vec![u8::MAX; limits::SHARED_BYTES_OPT_IN as usize];
    memory.map(RESERVED_BYTES, bytes);
    memory
}

/// The local memory of a warp's lanes. A lane gets its own on first use, filled with NaNs.
#[derive(Default)]
pub struct Stacks(BTreeMap<usize, Memory>);

impl Stacks {
    pub fn of(&mut self, lane: usize) -> &mut Memory {
        self.0.entry(lane).or_insert_with(|| Memory {
            regions: vec![(0, vec![u8::MAX; STACK_BYTES as usize])],
        })
    }
}
