//! The process's one driver, and each thread's stack of contexts.

use crate::context::Context;
use crate::status::{Outcome, Status, require};
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const ARCH: u32 = 90;

/// A context, stream, module or function. Callers see a pointer, and 0 is null.
pub type Handle = usize;

/// Handles are never reused, so a stale one is always refused.
pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[derive(Default)]
pub struct Driver {
    /// The primary context, while anybody has retained it.
    pub primary: Option<Context>,
    pub retains: usize,
}

/// `None` until `cuInit`.
static DRIVER: Mutex<Option<Driver>> = Mutex::new(None);

thread_local! {
    static CONTEXT_STACK: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

fn lock() -> MutexGuard<'static, Option<Driver>> {
    DRIVER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn initialise() -> Outcome {
    let is_hidden = std::env::var("CUDA_VISIBLE_DEVICES").is_ok_and(|list| !list.starts_with('0'));
    require(!is_hidden, Status::NoDevice)?;
    lock().get_or_insert_default();
    Ok(())
}

pub fn with_driver<T>(call: impl FnOnce(&mut Driver) -> Outcome<T>) -> Outcome<T> {
    call(lock().as_mut().ok_or(Status::NotInitialized)?)
}

pub fn with_device<T>(device: i32, call: impl FnOnce(&mut Driver) -> Outcome<T>) -> Outcome<T> {
    with_driver(|driver| {
        require(device == 0, Status::InvalidDevice)?;
        call(driver)
    })
}

/// Runs `call` in the thread's current context, unless a fault has poisoned that.
pub fn with_context<T>(call: impl FnOnce(&mut Context) -> Outcome<T>) -> Outcome<T> {
    with_driver(|driver| {
        let context = driver.context(current_context())?;
        context.check_health()?;
        call(context)
    })
}

pub fn current_context() -> Handle {
    // A thread's other destructors may free buffers after its stack has gone.
    CONTEXT_STACK
        .try_with(|stack| stack.borrow().last().copied())
        .ok()
        .flatten()
        .unwrap_or(0)
}

pub fn with_stack<T>(call: impl FnOnce(&mut Vec<Handle>) -> Outcome<T>) -> Outcome<T> {
    CONTEXT_STACK
        .try_with(|stack| call(&mut stack.borrow_mut()))
        .unwrap_or(Err(Status::InvalidContext))
}

impl Driver {
    pub fn context(&mut self, handle: Handle) -> Outcome<&mut Context> {
        self.primary
            .as_mut()
            .filter(|context| context.handle == handle)
            .ok_or(Status::InvalidContext)
    }
}
