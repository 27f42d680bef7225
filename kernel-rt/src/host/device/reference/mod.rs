//! Runs rustc's own build of a kernel, one thread at a time, on the calling thread.

mod block;
mod panic;

use crate::host::error::{Error, Panic};
use crate::host::launch::Launch;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::primitives::context::{LaunchContext, Thread};

/// Stops at the first panic.
///
/// # Safety
///
/// As for [`Launch::run`].
pub(super) unsafe fn run(launch: &Launch<'_>, args: *const ()) -> Result<(), Error> {
    let (code, geometry) = (&launch.image.code, &launch.geometry);
    let context = &LaunchContext {
        grid: geometry.grid,
        block: geometry.block,
        global: geometry.global,
        threads: geometry.threads,
        dynamic_shared_bytes: geometry.dynamic_shared_bytes,
        scratch: Default::default(),
    };
    panic::install_hook();
    let body = |thread: &Thread<'_>| -> Result<(), Box<Panic>> {
        panic::catch(code.name, thread.global_idx, || {
            // SAFETY: the caller's promise, and each thread of the launch is run once.
            thread.enter(|| unsafe { (code.reference)(args, thread) })
        })
    };
    let blocks = points(geometry.grid).map(|block_idx| {
        points(geometry.block)
            .filter_map(move |thread_idx| Thread::new(context, block_idx, thread_idx))
    });
    if code.uses_barrier || code.uses_warp || code.may_spin {
        return block::run(blocks, &body);
    }
    (blocks.flatten()).try_for_each(|thread| body(&thread).map_err(Error::Panic))
}

/// Every index below `size`, with x fastest.
fn points(size: Dim3) -> impl Iterator<Item = Dim3> {
    let rows = (0..size.z).flat_map(move |z| (0..size.y).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (0..size.x).map(move |x| Dim3 { x, y, z }))
}
