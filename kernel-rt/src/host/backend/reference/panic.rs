//! Turns a panic of rustc's build into the error that other devices give, without printing it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::host::error::Panic;
use crate::host::lock::lock;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::primitives::context;

thread_local! {
    /// The message, file, line and column of the panic that a kernel's thread is unwinding from.
    static CAUGHT: Cell<Option<(String, String, u32, u32)>> = const { Cell::new(None) };
}

static HOOKED: AtomicBool = AtomicBool::new(false);

/// Our hook owns this, so it is dropped if the program replaces that hook.
struct HookAlive;

impl Drop for HookAlive {
    fn drop(&mut self) {
        HOOKED.store(false, Ordering::Relaxed);
    }
}

/// Installs a panic hook, which is the only way to learn a panic's location. It passes panics outside
/// kernels to the previous hook.
pub(super) fn install_hook() {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _only_one = lock(&INSTALLING);
    // Where panics abort, the usual hook's message is all that the user will get.
    if !cfg!(panic = "unwind") || std::thread::panicking() || HOOKED.swap(true, Ordering::Relaxed) {
        return;
    }
    let (previous, alive) = (panic::take_hook(), HookAlive);
    panic::set_hook(Box::new(move |info| {
        let _ = &alive;
        match (context::is_running(), info.location()) {
            (true, Some(at)) => {
                let message = info.payload_as_str().unwrap_or("Box<dyn Any>").to_owned();
                let _ = CAUGHT.try_with(|caught| {
                    caught.set(Some((
                        message,
                        at.file().to_owned(),
                        at.line(),
                        at.column(),
                    )))
                });
            }
            _ => previous(info),
        }
    }));
}

/// Runs one thread's body.
pub(super) fn catch(
    kernel: &'static str,
    thread: Dim3,
    body: impl FnOnce(),
) -> Result<(), Box<Panic>> {
    panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| {
        let caught = CAUGHT.try_with(Cell::take).ok().flatten();
        let (message, file, line, column) = caught.unwrap_or_else(|| {
            let literal = payload.downcast_ref::<&str>().copied();
            let message = match literal.or(payload.downcast_ref::<String>().map(String::as_str)) {
                Some(message) => message.to_owned(),
                // Not a panic: a waiting thread is being unwound, which must reach its coroutine.
                None => panic::resume_unwind(payload),
            };
            (message, Panic::UNKNOWN_FILE.to_owned(), 0, 0)
        });
        Box::new(Panic {
            backtrace: &[],
            kernel,
            message,
            file,
            line,
            column,
            thread,
        })
    })
}
