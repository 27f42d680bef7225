//! The threads that the compiler works on.

use std::thread::{Builder, Scope};

/// Enough for the deepest nesting that the limits allow, in an unoptimised build. Only the part
/// that is used takes memory.
const STACK_BYTES: usize = 2 << 30;
pub const THREAD_NAME: &str = "kernel compiler";

pub fn builder() -> Builder {
    Builder::new()
        .name(THREAD_NAME.to_owned())
        .stack_size(STACK_BYTES)
}

/// Starts `work` beside the caller, and gives a function that waits for its result or its panic.
pub fn start<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> impl FnOnce() -> T {
    let thread = builder().spawn_scoped(scope, work);
    let thread = thread.expect("a thread could not be started");
    || (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
