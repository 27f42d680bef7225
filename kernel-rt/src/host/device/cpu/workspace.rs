//! The scratch memory and stack that each host thread keeps for native code.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

use crate::host::error::Error;

/// What any thread's own stack can be asked to spare.
const SPARE_STACK_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

thread_local! {
    static SCRATCH: Cell<Vec<Line>> = const { Cell::new(Vec::new()) };
    static STACK: Cell<Option<(usize, DefaultStack)>> = const { Cell::new(None) };
}

/// Calls `code` with initialised scratch memory, on a stack with room for it.
///
/// A thread that is ending may have lost its locals, and then gets fresh memory for each call.
pub(super) fn with(
    scratch_bytes: usize,
    stack_bytes: usize,
    code: impl FnOnce(*mut u8),
) -> Result<(), Error> {
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let lines = scratch_bytes.div_ceil(size_of::<Line>());
    if scratch.len() < lines {
        scratch = Vec::new();
        (scratch.try_reserve_exact(lines)).map_err(|_| Error::OutOfMemory {
            bytes: scratch_bytes,
        })?;
        scratch.resize(lines, Line([0; 64]));
    }
    let start = scratch.as_mut_ptr().cast();
    if stack_bytes <= SPARE_STACK_BYTES {
        code(start);
    } else {
        on_large_stack(stack_bytes + SPARE_STACK_BYTES, || code(start))?;
    }
    let _ = SCRATCH.try_with(|kept| kept.set(scratch));
    Ok(())
}

fn on_large_stack(bytes: usize, code: impl FnOnce()) -> Result<(), Error> {
    let kept = STACK.try_with(Cell::take).ok().flatten();
    let (bytes, mut stack) = match kept.filter(|kept| kept.0 >= bytes) {
        Some(kept) => kept,
        None => (
            bytes,
            DefaultStack::new(bytes).map_err(|_| Error::OutOfMemory { bytes })?,
        ),
    };
    corosensei::on_stack(&mut stack, code);
    let _ = STACK.try_with(|kept| kept.set(Some((bytes, stack))));
    Ok(())
}
