//! The scratch memory and stack that each host thread keeps for native code.

use std::cell::Cell;

use corosensei::stack::DefaultStack;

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
pub(super) fn with(scratch_bytes: usize, stack_bytes: usize, code: impl FnOnce(*mut u8)) {
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let lines = scratch_bytes.div_ceil(size_of::<Line>());
    if scratch.len() < lines {
        scratch = vec![Line([0; 64]); lines];
    }
    let start = scratch.as_mut_ptr().cast();
    if stack_bytes <= SPARE_STACK_BYTES {
        code(start);
    } else {
        on_large_stack(stack_bytes + SPARE_STACK_BYTES, || code(start));
    }
    let _ = SCRATCH.try_with(|kept| kept.set(scratch));
}

fn on_large_stack(bytes: usize, code: impl FnOnce()) {
    let (bytes, mut stack) = match STACK.try_with(Cell::take) {
        Ok(Some(kept)) if kept.0 >= bytes => kept,
        _ => (
            bytes,
            DefaultStack::new(bytes).expect("no memory for a kernel's stack"),
        ),
    };
    corosensei::on_stack(&mut stack, code);
    let _ = STACK.try_with(|kept| kept.set(Some((bytes, stack))));
}
