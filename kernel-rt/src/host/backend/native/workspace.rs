//! The workspace that each host thread keeps for native code.

use std::cell::Cell;

use crate::host::backend::stack::on_large_stack;
use crate::host::error::Error;

/// The room that any thread's own stack is assumed to have.
const FREE_STACK_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

thread_local! {
    static WORKSPACE: Cell<Vec<CacheLine>> = const { Cell::new(Vec::new()) };
}

/// Calls `code` with an initialised workspace, on a stack with room for it.
///
/// A thread that is ending may have lost its thread-locals, and then gets fresh memory for each call.
pub(super) fn with(
    workspace_bytes: usize,
    stack_bytes: usize,
    code: impl FnOnce(*mut u8),
) -> Result<(), Error> {
    let mut workspace = WORKSPACE.try_with(Cell::take).unwrap_or_default();
    let lines = workspace_bytes.div_ceil(size_of::<CacheLine>());
    if workspace.len() < lines {
        workspace = Vec::new();
        (workspace.try_reserve_exact(lines)).map_err(|_| Error::OutOfMemory {
            bytes: workspace_bytes,
        })?;
        workspace.resize(lines, CacheLine([0; 64]));
    }
    let start = workspace.as_mut_ptr().cast();
    if stack_bytes <= FREE_STACK_BYTES {
        code(start);
    } else {
        on_large_stack(stack_bytes + FREE_STACK_BYTES, || code(start))?;
    }
    let _ = WORKSPACE.try_with(|kept| kept.set(workspace));
    Ok(())
}
