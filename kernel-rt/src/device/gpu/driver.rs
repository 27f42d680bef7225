//! The driver calls that a device that runs PTX is built on.

use std::alloc::Layout;
use std::sync::Mutex;

use kernel_sim::Counters;

use crate::device::memory::Memory;
use crate::error::Error;
use crate::launch::Geometry;

/// Held while a stack limit is raised. It belongs to a context that devices share, and none may lower it.
pub(super) static RAISING_STACK: Mutex<()> = Mutex::new(());

/// One GPU and one stream on it, whose operations happen in order.
pub(crate) trait Driver: Memory {
    fn facts(&self) -> &Facts;

    /// Loads a module, which stays loaded until the driver is dropped, and finds its entry.
    fn load(&self, ptx: &str, entry: &str) -> Result<Function, Error>;

    /// Lets launches of `function` have this much dynamic shared memory.
    fn allow_dynamic_shared(&self, function: Function, bytes: usize) -> Result<(), Error>;

    /// Gives each thread at least this much stack.
    fn reserve_stack(&self, bytes: usize) -> Result<(), Error>;

    /// Queues a launch. The entry's parameters start at `offsets` in `params`.
    ///
    /// # Safety
    ///
    /// `function` must come from this driver, and be sound to run with these parameters.
    unsafe fn launch(
        &self,
        function: Function,
        geometry: &Geometry,
        params: &[u8],
        offsets: &[usize],
    ) -> Result<(), Error>;

    /// Waits for the stream.
    fn synchronize(&self) -> Result<(), Error>;

    /// What the last launch did, if the driver counts.
    fn counters(&self) -> Option<Counters> {
        None
    }
}

/// Refuses more alignment than a driver promises for its allocations.
pub(crate) fn check_alignment(layout: Layout) -> Result<(), Error> {
    const ALLOCATION_ALIGN: usize = 256;
    if layout.align() > ALLOCATION_ALIGN {
        let reason = format!("a GPU's buffers are aligned to at most {ALLOCATION_ALIGN} bytes");
        return Err(Error::Unsupported { reason });
    }
    Ok(())
}

/// What a GPU is and can do.
pub(crate) struct Facts {
    /// For people: the model and its architecture.
    pub description: String,
    /// 90 for `sm_90`.
    pub arch: u32,
    /// For one block, with the opt-in.
    pub max_shared_bytes: usize,
    /// Whether a launch has ended when it returns, and must report its own panic: the program may
    /// read the results without us.
    pub reports_at_launch: bool,
}

/// A loaded entry.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    /// Means something only to the driver that loaded it.
    pub handle: usize,
    /// The largest block that its registers allow.
    pub max_block_threads: usize,
}
