//! Global and constant memory.

use crate::check::Shadow;
use crate::error::{Error, Result};
use crate::limits::MEMORY_BYTES;
use crate::program::address;
use crate::syntax::Space;

/// What fresh memory holds. It is not zero, which exposes code that relies on zeros.
pub const UNWRITTEN: u8 = 0xcd;

pub struct Allocation {
    pub bytes: Vec<u8>,
    pub space: Space,
    /// The name of the module's variable that it holds.
    pub variable: Option<String>,
    pub shadow: Shadow,
}

#[derive(Default)]
pub struct Memory {
    /// By number; `None` once freed.
    allocations: Vec<Option<Box<Allocation>>>,
    /// The numbers of those whose shadows the current launch has used.
    shadowed: Vec<usize>,
    used: u64,
}

impl Memory {
    pub fn used(&self) -> u64 {
        self.used
    }

    pub fn allocate(&mut self, size: u64) -> Result<u64> {
        self.add(None, Space::Global, size, UNWRITTEN)
    }

    pub fn allocate_variable(&mut self, name: &str, space: Space, size: u64) -> Result<u64> {
        self.add(Some(name.into()), space, size, 0)
    }

    fn add(&mut self, variable: Option<String>, space: Space, size: u64, fill: u8) -> Result<u64> {
        let mut bytes = Vec::new();
        if size > MEMORY_BYTES - self.used
            || self.allocations.len() == address::MAX_ALLOCATIONS
            || bytes.try_reserve_exact(size as usize).is_err()
        {
            return Err(Error::OutOfMemory(size));
        }
        bytes.resize(size as usize, fill);
        self.used += size;
        self.allocations.push(Some(Box::new(Allocation {
            bytes,
            space,
            variable,
            shadow: Shadow::default(),
        })));
        Ok(address::allocation(self.allocations.len() - 1))
    }

    /// Frees what [`Self::allocate`] returned.
    pub fn free(&mut self, address: u64) -> Result<()> {
        let (allocation, offset) = self.locate(address, 0)?;
        if offset != 0 || allocation.variable.is_some() {
            return Err(Error::InvalidValue(format!(
                "{address:#x} is not the start of an allocation"
            )));
        }
        self.release(address);
        Ok(())
    }

    /// Frees whatever is at `address`, if anything.
    pub fn release(&mut self, address: u64) {
        let entry = self.allocations.get_mut(address::split_global(address).0);
        if let Some(allocation) = entry.and_then(Option::take) {
            self.used -= allocation.bytes.len() as u64;
        }
    }

    fn locate(&self, address: u64, length: u64) -> Result<(&Allocation, usize)> {
        let (number, offset) = address::split_global(address);
        let problem = match self.allocations.get(number) {
            Some(Some(allocation)) => {
                let end = u64::try_from(offset)
                    .ok()
                    .and_then(|start| start.checked_add(length));
                if end.is_some_and(|end| end <= allocation.bytes.len() as u64) {
                    return Ok((allocation, offset as usize));
                }
                format!("has no room for {length} bytes in its allocation")
            }
            Some(None) => "was freed".into(),
            None => "was never allocated".into(),
        };
        Err(Error::InvalidValue(format!(
            "device address {address:#x} {problem}"
        )))
    }

    pub fn bytes(&self, address: u64, length: u64) -> Result<&[u8]> {
        let (allocation, offset) = self.locate(address, length)?;
        Ok(&allocation.bytes[offset..][..length as usize])
    }

    pub fn bytes_mut(&mut self, address: u64, length: u64) -> Result<&mut [u8]> {
        let (_, offset) = self.locate(address, length)?;
        let allocation = self.allocations[address::split_global(address).0].as_mut();
        Ok(allocation.map_or(&mut [], |allocation| {
            &mut allocation.bytes[offset..][..length as usize]
        }))
    }

    /// An allocation that a kernel is about to access: `None` if it was never allocated, `Some(None)` if freed.
    #[inline]
    pub fn for_kernel(&mut self, number: usize) -> Option<Option<&mut Allocation>> {
        let mut allocation = self.allocations.get_mut(number)?.as_deref_mut();
        if let Some(allocation) = &mut allocation
            && allocation.shadow.is_unused()
        {
            allocation.shadow = Shadow::new(allocation.bytes.len());
            self.shadowed.push(number);
        }
        Some(allocation)
    }

    /// Launches are ordered, so nothing that one did can race with the next.
    pub fn end_launch(&mut self) {
        for number in self.shadowed.drain(..) {
            if let Some(allocation) = &mut self.allocations[number] {
                allocation.shadow = Shadow::default();
            }
        }
    }
}
