//! What buffers need of a device, and how the host provides it.

use std::alloc::{self, Layout};
use std::ptr;

use crate::error::Error;

/// A device's memory. Each operation follows the launches before it, and none has a size of zero.
///
/// The unsafe methods need their ranges to lie in live allocations of this device, and the same
/// exclusion as `&[u8]` for what they read and `&mut [u8]` for what they write.
pub(crate) trait Memory: Send + Sync {
    /// Gives the address of unwritten memory.
    fn allocate(&self, layout: Layout) -> Result<u64, Error>;
    /// Takes back what `allocate` gave for `layout`, once no launch uses it.
    unsafe fn free(&self, address: u64, layout: Layout);
    /// Returns once `from` is no longer needed.
    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<(), Error>;
    /// Returns once `to` is filled.
    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<(), Error>;
    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error>;
    unsafe fn set(&self, to: u64, value: u8, bytes: usize) -> Result<(), Error>;
}

/// The process's own heap.
pub(super) struct HostMemory;

/// A cache line, and the widest vector.
const HOST_ALIGN: usize = 64;

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Memory for HostMemory {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        let full = || Error::OutOfMemory {
            bytes: layout.size(),
        };
        let layout = layout.align_to(HOST_ALIGN).map_err(|_| full())?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(full());
        }
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(start, layout.size());
        Ok(start.expose_provenance() as u64)
    }

    unsafe fn free(&self, address: u64, layout: Layout) {
        if let Ok(layout) = layout.align_to(HOST_ALIGN) {
            // SAFETY: `allocate` made it with this layout, and launches on the host end before they return.
            unsafe { alloc::dealloc(pointer(address), layout) }
        }
    }

    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(from.as_ptr(), pointer(to), from.len()) };
        Ok(())
    }

    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(pointer(from), to.as_mut_ptr(), to.len()) };
        Ok(())
    }

    unsafe fn copy(&self, from: u64, to: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(pointer(from), pointer(to), bytes) };
        Ok(())
    }

    unsafe fn set(&self, to: u64, value: u8, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { ptr::write_bytes(pointer(to), value, bytes) };
        Ok(())
    }
}

/// Kernels sweep whole buffers, and huge pages spare them most TLB misses. A refusal is harmless.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let whole_pages = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole_pages > 0 {
        // SAFETY: the range is inside the allocation, and the advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}
