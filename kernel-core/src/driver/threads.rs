//! The threads that the compiler works on.
//!
//! Only the used part of a stack takes memory, but all of it counts against a limit on address
//! space, such as `ulimit -v`. So only one thread has a very large stack.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread::{Builder, Scope};

use crate::analysis::{CallGraph, nesting_depth, size};
use crate::ir::Kernel;
use crate::stack;

pub const THREAD_NAME: &str = "kernel compiler";

/// Enough for the deepest nesting that the front end's limits allow, in an unoptimised build.
pub const MAIN_STACK_BYTES: usize = 640 << 20;
/// What a back end needs for any kernel, and more for each instruction and each level of nesting
/// in its largest function. Passes recurse over both operands and regions.
const BACK_END_STACK_BYTES: usize = 16 << 20;
const BYTES_PER_INSTRUCTION: usize = 2 << 10;
const BYTES_PER_LEVEL: usize = 32 << 10;
/// A back end that needs more than this runs on the main thread.
const MAX_BACK_END_STACK_BYTES: usize = 128 << 20;

fn builder(stack_bytes: usize) -> Builder {
    Builder::new()
        .name(THREAD_NAME.to_owned())
        .stack_size(stack_bytes)
}

/// Starts the thread that runs the front end and the passes.
pub fn start_main(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let work = || {
        stack::declare(MAIN_STACK_BYTES);
        work()
    };
    builder(MAIN_STACK_BYTES).spawn(work).map(drop)
}

/// Starts `work` on `kernel` beside the caller, and gives a function that waits for its result or
/// its panic. If there is no thread for it, that function does the work itself.
pub fn start_back_end<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    kernel: &Kernel,
    work: impl Fn() -> T + Send + Sync + 's,
) -> impl FnOnce() -> T + 's {
    let (work, stack_bytes) = (Arc::new(work), back_end_stack_bytes(kernel));
    let shared = work.clone();
    let thread = (stack_bytes <= MAX_BACK_END_STACK_BYTES)
        .then(|| builder(stack_bytes).spawn_scoped(scope, move || shared()));
    move || match thread {
        Some(Ok(thread)) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
        _ => work(),
    }
}

fn back_end_stack_bytes(kernel: &Kernel) -> usize {
    let functions = CallGraph::new(kernel).components.into_iter().flatten();
    let needs = functions.map(|id| {
        let body = &kernel.module.functions[id].body;
        size(body) * BYTES_PER_INSTRUCTION + nesting_depth(body) * BYTES_PER_LEVEL
    });
    BACK_END_STACK_BYTES + needs.max().unwrap_or(0)
}
