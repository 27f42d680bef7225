//! Page-locked host memory, which a copy accesses only when its stream reaches it.

use crate::driver::{Handle, new_handle};
use crate::status::{Outcome, Status, require};
use kernel_sim::Error;
use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::ptr;

const MAX_BYTES: usize = 1 << 30;
const PAGE_BYTES: usize = 4096;

/// The allocations, by address.
#[derive(Default)]
pub struct PinnedMemory(BTreeMap<usize, Allocation>);

struct Allocation {
    /// Distinguishes it from a later allocation at the same address.
    id: Handle,
    start: usize,
    layout: Layout,
}

#[derive(Clone, Copy)]
pub struct PinnedRange {
    allocation: Handle,
    address: usize,
    pub length: usize,
}

impl PinnedMemory {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn allocate(&mut self, bytes: usize) -> Outcome<usize> {
        require(bytes != 0, Status::InvalidValue)?;
        require(bytes <= MAX_BYTES, Status::OutOfMemory)?;
        let layout = Layout::from_size_align(bytes, PAGE_BYTES).map_err(|_| Status::OutOfMemory)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        require(!start.is_null(), Status::OutOfMemory)?;
        // SAFETY: that is its size. The byte is not zero, which exposes code that relies on zeros.
        unsafe { start.write_bytes(0xcd, bytes) };
        let (id, start) = (new_handle(), start.expose_provenance());
        self.0.insert(start, Allocation { id, start, layout });
        Ok(start)
    }

    pub fn free(&mut self, start: usize) -> Outcome {
        self.0.remove(&start).map(drop).ok_or(Status::InvalidValue)
    }

    /// `None` for pageable memory.
    pub fn find(&self, address: usize, length: usize) -> Option<PinnedRange> {
        let (start, allocation) = self.0.range(..=address).next_back()?;
        (address.checked_add(length)? <= start + allocation.layout.size()).then_some(PinnedRange {
            allocation: allocation.id,
            address,
            length,
        })
    }

    fn locate(&self, range: PinnedRange) -> Result<*mut u8, Error> {
        match self.find(range.address, range.length) {
            Some(found) if found.allocation == range.allocation => {
                Ok(ptr::with_exposed_provenance_mut(range.address))
            }
            _ => Err(Error::InvalidValue(
                "pinned memory was freed before its copy".into(),
            )),
        }
    }

    /// `to` has the range's length.
    pub fn read(&self, from: PinnedRange, to: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the range is in a live allocation.
        to.copy_from_slice(unsafe { std::slice::from_raw_parts(self.locate(from)?, from.length) });
        Ok(())
    }

    /// `from` has the range's length.
    pub fn write(&mut self, to: PinnedRange, from: &[u8]) -> Result<(), Error> {
        // SAFETY: the range is in a live allocation.
        unsafe { std::slice::from_raw_parts_mut(self.locate(to)?, to.length) }
            .copy_from_slice(from);
        Ok(())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `allocate` made it with this layout.
        unsafe { alloc::dealloc(ptr::with_exposed_provenance_mut(self.start), self.layout) }
    }
}
