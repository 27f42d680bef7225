//! Keeps the compiler's recursion within its thread's stack.
//!
//! Each kind of nesting has a limit of its own, but a crate can combine them, and a chain of
//! definitions can have any length. So the recursions that have no bound call [`require`], which
//! abandons the request while there is still room to unwind.

use std::cell::Cell;

/// The stack that the bounded recursions may take between two calls of [`require`]. The deepest is
/// the type check of 15,000 nested closures, which takes 235 MiB in an unoptimised build.
const HEADROOM: usize = 320 << 20;

thread_local! {
    /// The lowest address of this thread's stack, or zero if that is unknown.
    static END: Cell<usize> = const { Cell::new(0) };
}

/// The payload with which [`require`] unwinds.
pub struct Exhausted;

/// Records that the calling thread has `bytes` of stack left.
pub fn declare(bytes: usize) {
    END.set(position().saturating_sub(bytes));
}

/// Unwinds with [`Exhausted`] unless `bytes` of stack are left.
pub fn require(bytes: usize) {
    if position() - END.get() < bytes {
        std::panic::resume_unwind(Box::new(Exhausted));
    }
}

/// Unwinds with [`Exhausted`] unless there is room to process one more definition.
pub fn require_headroom() {
    require(HEADROOM);
}

fn position() -> usize {
    let local = 0_u8;
    std::hint::black_box(&raw const local).addr()
}
