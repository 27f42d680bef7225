//! A second stack for each host thread, for kernels that need more than the thread's own may have.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

use crate::host::error::Error;

thread_local! {
    static STACK: Cell<Option<(usize, DefaultStack)>> = const { Cell::new(None) };
}

/// Calls `code` on a stack of at least `bytes`, which the thread keeps for its next call.
pub(super) fn on_large_stack<T>(bytes: usize, code: impl FnOnce() -> T) -> Result<T, Error> {
    let kept = STACK.try_with(Cell::take).ok().flatten();
    let (bytes, mut stack) = match kept.filter(|kept| kept.0 >= bytes) {
        Some(kept) => kept,
        None => (
            bytes,
            DefaultStack::new(bytes).map_err(|_| Error::OutOfMemory { bytes })?,
        ),
    };
    let result = corosensei::on_stack(&mut stack, code);
    let _ = STACK.try_with(|kept| kept.set(Some((bytes, stack))));
    Ok(result)
}
