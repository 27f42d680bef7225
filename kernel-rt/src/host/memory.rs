//! What buffers need of a device, and how the host provides it.

use std::alloc::{self, Layout};
use std::any::Any;
use std::ptr;

use super::error::Error;

/// A stream, as its driver knows it. Devices that do their work at once ignore it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct StreamHandle(pub usize);

/// A device's memory. Copies and fills are queued on a stream, and nothing has a size of zero.
///
/// Until such an operation has ended, its ranges must lie in live allocations, with the same
/// exclusion as `&[u8]` for what it reads and `&mut [u8]` for what it writes.
pub(crate) trait Memory: Any + Send + Sync {
    /// Returns the address of uninitialised memory.
    fn allocate(&self, layout: Layout) -> Result<u64, Error>;
    /// Frees what `allocate` returned for `layout`. No work may still use it.
    unsafe fn free(&self, address: u64, layout: Layout);

    /// Returns uninitialised host memory, which copies can use asynchronously.
    fn allocate_pinned(&self, layout: Layout) -> Result<u64, Error> {
        let bytes = layout.size();
        HostMemory
            .allocate(layout)
            .map_err(|_| Error::OutOfPinnedMemory { bytes })
    }

    /// Frees what `allocate_pinned` returned for `layout`. No work may still use it.
    unsafe fn free_pinned(&self, address: u64, layout: Layout) {
        // SAFETY: the default `allocate_pinned` got it from `HostMemory`, with this layout.
        unsafe { HostMemory.free(address, layout) }
    }

    /// Queues a copy or a fill, whose ranges must meet the conditions above.
    unsafe fn transfer(&self, what: Transfer, bytes: usize, on: StreamHandle) -> Result<(), Error>;
}

/// A copy or a fill.
#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    ToDevice {
        from: *const u8,
        to: u64,
    },
    ToHost {
        from: u64,
        to: *mut u8,
    },
    Within {
        from: u64,
        to: u64,
    },
    Bytes {
        value: u8,
        to: u64,
    },
    /// The address and the size are multiples of 4.
    Words {
        value: [u8; 4],
        to: u64,
    },
}

/// The process's own heap.
pub(super) struct HostMemory;

/// The size of a cache line, and of the widest vector.
const HOST_ALIGN: usize = 64;

/// The host memory at an address that an allocation gave.
pub(crate) fn pointer<T>(address: u64) -> *mut T {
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
            // SAFETY: `allocate` made it with this layout.
            unsafe { alloc::dealloc(pointer(address), layout) }
        }
    }

    unsafe fn transfer(&self, what: Transfer, bytes: usize, _: StreamHandle) -> Result<(), Error> {
        // SAFETY: the trait requires live ranges, and that the written one overlaps no other.
        unsafe {
            match what {
                Transfer::ToDevice { from, to } => from.copy_to_nonoverlapping(pointer(to), bytes),
                Transfer::ToHost { from, to } => to.copy_from_nonoverlapping(pointer(from), bytes),
                Transfer::Within { from, to } => {
                    pointer::<u8>(from).copy_to_nonoverlapping(pointer(to), bytes)
                }
                Transfer::Bytes { value, to } => pointer::<u8>(to).write_bytes(value, bytes),
                Transfer::Words { value, to } => {
                    (0..bytes / 4).for_each(|at| pointer::<[u8; 4]>(to).add(at).write(value))
                }
            }
        }
        Ok(())
    }
}

/// Kernels sweep whole buffers, and huge pages avoid most of their TLB misses. A refusal is harmless.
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
