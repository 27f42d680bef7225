//! Runs rustc's own build of a kernel.
//!
//! Each host thread takes blocks from one counter, in order, and runs their threads one at a time.
//! The `reference` device uses only the calling thread, so it is deterministic and easy to debug.
//!
//! After a panic no further block starts. Blocks that have started run on unless they spin, and the
//! earliest block's panic is reported. So for a kernel without atomics, the number of host threads
//! does not change which panic that is.

mod block;
mod panic;

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use self::block::{HelperPermit, Interleaver};
use super::stack::on_large_stack;
use super::workers;
use crate::host::dispatch::Dispatch;
use crate::host::error::{Error, Panic};
use crate::host::lock::lock;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::primitives::context::{LaunchContext, Thread};

/// The stack of a kernel's thread, which is as large as a program's main thread usually has.
/// Unoptimised code needs much more than a GPU's thread. Most of it is never touched.
const STACK_BYTES: usize = 8 << 20;

/// Which host threads run the blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HostThreads {
    /// Only the calling thread, on its own stack, so that a debugger shows the whole call chain.
    Caller,
    /// The calling thread and those of rayon's pool.
    Pool,
}

/// Runs a dispatch to its end.
///
/// # Safety
///
/// Its buffers must be in host memory.
pub(crate) unsafe fn run(dispatch: &Dispatch<'_>, host: HostThreads) -> Result<(), Error> {
    let (code, geometry) = (&dispatch.image.code, dispatch.geometry);
    let (grid, block) = (geometry.grid, geometry.block);
    let context = &LaunchContext {
        grid,
        block,
        global: geometry.global,
        threads: geometry.threads,
        dynamic_shared_bytes: geometry.dynamic_shared_bytes,
        scratch: Default::default(),
    };
    panic::install_hook();
    let body = |thread: &Thread<'_>| -> Result<(), Box<Panic>> {
        panic::catch(code.name, thread.global_idx, || {
            // SAFETY: the buffers are in host memory, and the counter gives out each block once.
            thread.enter(|| unsafe { dispatch.call_reference(thread) })
        })
    };

    let (counter, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let next_block = || {
        let number = (!has_failed.load(Relaxed)).then(|| counter.fetch_add(1, Relaxed))?;
        (number < grid.product()).then(|| {
            let block_idx = unflatten(number, grid);
            (0..block.product())
                .filter_map(move |at| Thread::new(context, block_idx, unflatten(at, block)))
        })
    };
    let block_threads = block.zip(geometry.global, usize::min).product();
    let interleaver = Interleaver::new(block_threads);
    let properties = code.properties;
    let waits = properties.uses_barrier || properties.uses_warp || properties.may_spin;
    let errors = Mutex::new(Vec::new());
    // Each thread has the whole of a `&mut [T]`, so two of them must not run at once. A helper that
    // printed would wait for ever if the caller held the lock on standard output.
    let is_serial =
        host == HostThreads::Caller || code.has_mut_slice || code.output_offset.is_some();
    let wanted = if is_serial {
        0
    } else {
        workers::available().min(grid.product()) - 1
    };
    let permit = waits.then(|| HelperPermit::new(wanted, block_threads));
    let host_threads = 1 + permit.as_ref().map_or(wanted, HelperPermit::helpers);
    workers::share(host_threads, 1, host_threads, &|_, _| {
        let blocks = || std::iter::from_fn(next_block);
        let in_order =
            || (blocks().flatten()).try_for_each(|thread| body(&thread).map_err(Error::Panic));
        let outcome = match host {
            _ if waits => interleaver.run(blocks(), &body, &has_failed),
            HostThreads::Caller => in_order(),
            HostThreads::Pool => on_large_stack(STACK_BYTES, in_order).flatten(),
        };
        if let Err(error) = outcome {
            has_failed.store(true, Relaxed);
            lock(&errors).push(error);
        }
        ControlFlow::Continue(())
    });
    let block_number = |error: &Error| match error {
        Error::Panic(panic) => panic.thread.zip(block, usize::div_euclid).flatten(grid),
        _ => usize::MAX,
    };
    let earliest = lock(&errors).drain(..).min_by_key(block_number);
    earliest.map_or(Ok(()), Err)
}

/// The index that comes at this position among those below `size`, with x varying fastest.
fn unflatten(position: usize, size: Dim3) -> Dim3 {
    let row = position / size.x;
    Dim3::from_array([position % size.x, row % size.y, row / size.y])
}
