//! A GPU's memory, and pinned memory on the host.

use std::alloc::Layout;

use super::Cuda;
use super::libcuda::output;
use super::sys;
use crate::host::backend::gpu::driver::check_alignment;
use crate::host::error::Error;
use crate::host::memory::{Memory, StreamHandle, Transfer, pointer};

pub(super) fn if_out_of_memory(error: Error, instead: Error) -> Error {
    match error.driver_code() {
        Some(sys::ERROR_OUT_OF_MEMORY) => instead,
        _ => error,
    }
}

impl Memory for Cuda {
    fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        check_alignment(layout)?;
        let bytes = layout.size();
        // SAFETY: the pointer is to a local address.
        self.enter(|api| output(|address| unsafe { api.cuMemAlloc_v2(address, bytes) }))
            .map_err(|error| if_out_of_memory(error, Error::OutOfMemory { bytes }))
    }

    unsafe fn free(&self, address: u64, _: Layout) {
        // A failure here leaks the memory, and is one that every later call reports.
        // SAFETY: `allocate` returned the address, and no work uses it.
        let _ = self.enter(|api| unsafe { api.cuMemFree_v2(address) });
    }

    fn allocate_pinned(&self, layout: Layout) -> Result<u64, Error> {
        check_alignment(layout)?;
        let bytes = layout.size();
        // SAFETY: the pointer is to a local pointer.
        let start =
            self.enter(|api| output(|start| unsafe { api.cuMemHostAlloc(start, bytes, 0) }));
        start
            .map(|start| start.expose_provenance() as u64)
            .map_err(|error| if_out_of_memory(error, Error::OutOfPinnedMemory { bytes }))
    }

    unsafe fn free_pinned(&self, address: u64, _: Layout) {
        // SAFETY: `allocate_pinned` returned the address, and no work uses it.
        let _ = self.enter(|api| unsafe { api.cuMemFreeHost(pointer(address)) });
    }

    unsafe fn transfer(&self, what: Transfer, bytes: usize, on: StreamHandle) -> Result<(), Error> {
        // SAFETY: the trait requires that the ranges stay valid until the transfer has ended.
        self.enter(|api| unsafe {
            match what {
                Transfer::ToDevice { from, to } => {
                    api.cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, on.0)
                }
                Transfer::ToHost { from, to } => {
                    api.cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, on.0)
                }
                Transfer::Within { from, to } => api.cuMemcpyDtoDAsync_v2(to, from, bytes, on.0),
                Transfer::Bytes { value, to } => api.cuMemsetD8Async(to, value, bytes, on.0),
                Transfer::Words { value, to } => {
                    api.cuMemsetD32Async(to, u32::from_le_bytes(value), bytes / 4, on.0)
                }
            }
        })
    }
}

impl Cuda {
    /// Queues a copy from another GPU, which goes directly where the hardware allows.
    ///
    /// # Safety
    ///
    /// As for `Memory::transfer`, with `from` in the memory of `peer`.
    pub unsafe fn copy_from_peer(
        &self,
        (peer, from): (&Cuda, u64),
        to: u64,
        bytes: usize,
        on: StreamHandle,
    ) -> Result<(), Error> {
        // SAFETY: each range is valid, in the context that is passed with it, until the copy ends.
        self.enter(|api| unsafe {
            api.cuMemcpyPeerAsync(to, self.context, from, peer.context, bytes, on.0)
        })
    }
}
