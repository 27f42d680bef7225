//! The process's one driver, and each thread's stack of contexts.

use crate::context::Context;
use crate::status::{Outcome, Status, require};
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The architecture of each device.
const ARCHS: [u32; 2] = [90, 80];

/// A context, stream, event, module or function. Callers see a pointer, and 0 is null.
pub type Handle = usize;

/// Handles are never reused, so a stale one is always refused.
pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct Driver {
    pub devices: Vec<Device>,
}

pub struct Device {
    pub arch: u32,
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
    // The list ends at the first entry that names no device.
    let list = std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or_else(|_| "0,1".to_owned());
    let archs = list
        .split(',')
        .map_while(|entry| ARCHS.get(entry.parse::<usize>().ok()?));
    let devices = Vec::from_iter(archs.map(|&arch| Device {
        arch,
        primary: None,
        retains: 0,
    }));
    require(!devices.is_empty(), Status::NoDevice)?;
    lock().get_or_insert(Driver { devices });
    Ok(())
}

pub fn with_driver<T>(call: impl FnOnce(&mut Driver) -> Outcome<T>) -> Outcome<T> {
    call(lock().as_mut().ok_or(Status::NotInitialized)?)
}

pub fn with_device<T>(device: i32, call: impl FnOnce(&mut Device) -> Outcome<T>) -> Outcome<T> {
    with_driver(|driver| {
        call(
            driver
                .devices
                .get_mut(device as usize)
                .ok_or(Status::InvalidDevice)?,
        )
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
        self.devices
            .iter_mut()
            .filter_map(|device| device.primary.as_mut())
            .find(|context| context.handle == handle)
            .ok_or(Status::InvalidContext)
    }
}
