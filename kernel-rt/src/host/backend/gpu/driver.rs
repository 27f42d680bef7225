//! The interface to a GPU's driver, real or simulated.

use std::alloc::Layout;
use std::time::Duration;

use crate::host::backend::info::DeviceInfo;
use crate::host::error::Error;
use crate::host::geometry::Geometry;
use crate::host::image::Version;
use crate::host::memory::{Memory, StreamHandle};

/// One GPU. Every handle given to a method must be a live one that this driver made or accepted.
pub(crate) trait Driver: Memory {
    fn info(&self) -> &DeviceInfo;

    /// The bytes that can still be allocated.
    fn free_memory(&self) -> Result<usize, Error>;

    /// Loads a module, which stays loaded until the driver is dropped, and finds its entry.
    fn load(&self, kernel: &str, version: &Version) -> Result<Function, Error>;

    /// Lets launches of `function` have this much dynamic shared memory.
    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error>;

    /// Queues a launch. The entry's parameters start at `offsets` in `params`.
    ///
    /// # Safety
    ///
    /// The function must be sound to run with these parameters.
    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
        on: StreamHandle,
    ) -> Result<(), Error>;

    /// Makes a stream that waits for no other.
    fn create_stream(&self) -> Result<StreamHandle, Error>;
    fn destroy_stream(&self, stream: StreamHandle);
    fn finish_stream(&self, stream: StreamHandle) -> Result<(), Error>;
    fn is_idle(&self, stream: StreamHandle) -> Result<bool, Error>;

    fn create_event(&self, is_timed: bool) -> Result<EventHandle, Error>;
    fn destroy_event(&self, event: EventHandle);
    /// Makes the event mark the end of the stream's work so far.
    fn record(&self, event: &mut EventHandle, on: StreamHandle) -> Result<(), Error>;
    /// Makes the stream's later work wait for the work that the event marks now.
    fn follow(&self, event: EventHandle, on: StreamHandle) -> Result<(), Error>;
    fn finish_event(&self, event: EventHandle) -> Result<(), Error>;
    fn has_happened(&self, event: EventHandle) -> Result<bool, Error>;
    /// The time between two timed events that have happened; zero if `end` came first.
    fn elapsed(&self, start: EventHandle, end: EventHandle) -> Result<Duration, Error>;
}

/// An event, as its driver knows it.
#[derive(Clone, Copy)]
pub(crate) struct EventHandle(pub usize);

/// A loaded entry.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    /// An opaque handle of the driver that loaded it.
    pub handle: usize,
    /// The largest block that its registers allow.
    pub max_block_threads: usize,
    /// The block that keeps most threads on a multiprocessor, where the driver can say.
    pub best_block_threads: Option<usize>,
    /// The stack that a thread has for recursion, beyond what it needs in any case.
    pub recursion_bytes: u32,
}

/// Refuses more alignment than a driver promises for its allocations.
pub(crate) fn check_alignment(layout: Layout) -> Result<(), Error> {
    const ALLOCATION_ALIGN: usize = 256;
    if layout.align() > ALLOCATION_ALIGN {
        let reason = format!("a GPU's buffers are aligned to at most {ALLOCATION_ALIGN} bytes");
        return Err(Error::unsupported(reason));
    }
    Ok(())
}
