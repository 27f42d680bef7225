//! Allocations, copies and waits, in order with the other uses of their memory.
//!
//! The CPU devices need no ordering, because their work ends before its borrows do.

use std::alloc::Layout;
use std::slice;

use super::Device;
use crate::host::cache::{Allocation, AllocationCache};
use crate::host::error::Error;
use crate::host::memory::{HostMemory, Memory, StreamHandle, Transfer};
use crate::host::uses::Access;

impl Device {
    pub(crate) fn memory(&self) -> &dyn Memory {
        match self.gpu() {
            Some((gpu, _)) => &*gpu.driver,
            None => &HostMemory,
        }
    }

    /// This stream's cache. Only a GPU allocates slowly enough to need one.
    pub(crate) fn cache(&self) -> Option<&AllocationCache> {
        Some(&self.gpu()?.1.cache)
    }

    /// Allocates. If memory has run out, it empties the caches of all streams and tries again.
    pub(crate) fn allocate(&self, layout: Layout) -> Result<u64, Error> {
        match (self.memory().allocate(layout), self.gpu()) {
            (Err(Error::OutOfMemory { .. }), Some((gpu, _))) => {
                (gpu.take_cached().into_iter()).for_each(|cached| self.free(cached));
                self.memory().allocate(layout)
            }
            (result, _) => result,
        }
    }

    /// Frees an allocation once no work uses it. If the wait fails, the memory leaks, and every
    /// later call reports that failure.
    pub(crate) fn free(&self, allocation: Allocation) {
        let (address, layout) = (allocation.address, allocation.layout);
        let access = allocation.uses.access(address, layout.size(), true);
        if self.finish_with(&access).is_ok() {
            // SAFETY: this device allocated the address with this layout, and nothing is using it.
            unsafe { self.memory().free(address, layout) }
        }
    }

    fn stream(&self) -> StreamHandle {
        (self.gpu()).map_or_else(StreamHandle::default, |(_, queue)| queue.stream())
    }

    /// Orders this stream after the work that conflicts with these accesses.
    pub(crate) fn begin(&self, accesses: &[Access<'_>]) -> Result<(), Error> {
        (self.gpu()).map_or(Ok(()), |(gpu, queue)| gpu.begin(queue, accesses))
    }

    /// Records work that has just been queued, and that may still be running after its borrows end.
    pub(crate) fn end(&self, accesses: &[Access<'_>]) -> Result<(), Error> {
        match self.gpu() {
            Some((gpu, queue)) if !gpu.waits_for_all_work => gpu.record_work(queue, accesses),
            _ => self.finish(),
        }
    }

    /// Starts to track bytes that another library may have written. If this is that library's stream, its
    /// work so far counts as a use of them.
    pub(crate) fn follow_other_library(&self, access: &Access<'_>) {
        self.panics().exposed(access);
        if let Some(ticket) = self.gpu().and_then(|(_, queue)| queue.foreign_work()) {
            access.record(ticket);
        }
    }

    /// Waits for this stream, without reporting a panic.
    fn finish(&self) -> Result<(), Error> {
        (self.gpu()).map_or(Ok(()), |(gpu, queue)| {
            gpu.driver.finish_stream(queue.stream())
        })
    }

    /// Queues a transfer.
    ///
    /// # Safety
    ///
    /// The memory must be borrowed as it needs, and `accesses` must be its source, if any, and its
    /// destination.
    pub(crate) unsafe fn queue_transfer(
        &self,
        what: Transfer,
        bytes: usize,
        accesses: &[Access<'_>],
    ) -> Result<(), Error> {
        if bytes == 0 {
            return Ok(());
        }
        self.begin(accesses)?;
        // SAFETY: the memory is borrowed now, and whatever uses or frees the memory next follows the accesses.
        unsafe { self.memory().transfer(what, bytes, self.stream())? };
        match accesses {
            [from, to] => self.panics().copied(from, to),
            filled => filled.iter().for_each(|to| self.panics().cleared(to)),
        }
        self.end(accesses)
    }

    /// Makes a transfer, and waits for it.
    ///
    /// # Safety
    ///
    /// The memory must be borrowed as it needs, and `access` must cover the device's part.
    pub(crate) unsafe fn transfer(
        &self,
        what: Transfer,
        bytes: usize,
        access: Access<'_>,
    ) -> Result<(), Error> {
        if bytes == 0 {
            return Ok(());
        }
        self.begin(slice::from_ref(&access))?;
        // SAFETY: the memory is borrowed, and the transfer ends before the borrows do.
        unsafe { self.memory().transfer(what, bytes, self.stream())? };
        if access.writes() {
            self.panics().cleared(&access);
        }
        self.finish()
    }

    /// Copies from another real GPU to this one, and waits. Returns `None` unless both are real GPUs.
    ///
    /// # Safety
    ///
    /// As for [`Device::transfer`], and no work may be writing the source.
    pub(crate) unsafe fn transfer_from_peer(
        &self,
        (peer, from): (&Device, u64),
        to: u64,
        bytes: usize,
        access: Access<'_>,
    ) -> Option<Result<(), Error>> {
        let (ours, theirs) = (self.cuda()?, peer.cuda()?);
        let copied = self.begin(slice::from_ref(&access)).and_then(|()| {
            // SAFETY: nothing writes the source, and the copy ends before the borrows do.
            unsafe { ours.copy_from_peer((theirs, from), to, bytes, self.stream())? };
            self.panics().cleared(&access);
            self.finish()
        });
        Some(copied)
    }

    /// Waits until the host may make an access, and fails if the bytes depend on a panic.
    pub(crate) fn synchronize_access(&self, access: &Access<'_>) -> Result<(), Error> {
        if let Some((gpu, _)) = self.gpu() {
            gpu.resolve_conflicts(access, None)?;
        }
        self.panics().check_read(access)
    }

    /// The same, and it waits for this stream too.
    pub(crate) fn synchronize_stream_and_access(&self, access: &Access<'_>) -> Result<(), Error> {
        if let Some((gpu, queue)) = self.gpu() {
            gpu.resolve_conflicts(access, Some(queue))?;
            gpu.finish(queue)?;
        }
        self.panics().check_read(access)
    }

    /// Waits until memory may be freed, without reporting a panic. It also waits for this stream,
    /// whose unsafe kernels may have been given the address as a number.
    pub(crate) fn finish_with(&self, access: &Access<'_>) -> Result<(), Error> {
        if let Some((gpu, queue)) = self.gpu() {
            gpu.wait_for_conflicts(access, Some(queue))?;
        }
        self.panics().cleared(access);
        self.finish()
    }
}
