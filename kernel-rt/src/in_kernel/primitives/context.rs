//! The kernel thread that rustc's build is running on this host thread.
//!
//! Threads that may wait for each other run as coroutines. One that reaches a barrier or a warp
//! operation yields a [`Wait`] to the device's scheduler, which resumes it when the others arrive.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;
use std::ptr;
use std::sync::Mutex;

use super::Scratch;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::params;
use crate::in_kernel::partition::{Chunk, Strided};
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp::LANES;

/// How many atomic operations a thread performs before it yields to the others.
const POLLS_PER_YIELD: u32 = 64;

thread_local! {
    static RUNNING: Cell<*const Thread<'static>> = const { Cell::new(ptr::null()) };
}

/// What a suspended thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    /// The rest of its block, at a barrier.
    Block,
    /// The rest of its warp, at the operation `call`, to which it contributes `word`.
    Warp {
        word: u32,
        call: &'static Location<'static>,
    },
    /// Nothing in particular. It yields because it may be spinning until another thread writes.
    Spin,
}

/// What the lanes of a warp contributed to one warp operation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Exchange {
    pub words: [u32; LANES],
    /// A bit for each lane that took part.
    pub present: u32,
    /// Whether the running lanes were not all at one call.
    pub is_divergent: bool,
}

pub(crate) type Yielder = corosensei::Yielder<Exchange, Wait>;

/// What the threads of a launch have in common. Different host threads may run its blocks at once,
/// but all the threads of one block must run on the same host thread.
pub(crate) struct LaunchContext {
    pub grid: Dim3,
    pub block: Dim3,
    /// Threads at or past these counts do not run.
    pub global: Dim3,
    /// The product of `global`.
    pub threads: usize,
    pub dynamic_shared_bytes: usize,
    pub scratch: Mutex<Scratch>,
}

/// A buffer that has passed a launch's checks.
#[doc(hidden)]
pub struct BufferArg<T> {
    pub(crate) address: u64,
    /// The number of elements; for a `Chunk`, the number that each thread has.
    pub(crate) len: usize,
    pub(crate) element: PhantomData<fn(T) -> T>,
}

/// One thread of a launch.
#[doc(hidden)]
pub struct Thread<'a> {
    pub(crate) launch: &'a LaunchContext,
    pub(crate) block_idx: Dim3,
    pub(crate) thread_idx: Dim3,
    pub(crate) global_idx: Dim3,
    pub(crate) index: usize,
    /// Which copy of shared memory its block uses. Blocks that are interleaved on a host thread have one each.
    pub(crate) shared_copy: usize,
    yielder: Option<&'a Yielder>,
    polls: Cell<u32>,
}

/// Whether this host thread is running a kernel thread.
pub(crate) fn is_running() -> bool {
    !RUNNING.get().is_null()
}

/// Calls `read` with the running thread. If there is none, the panic names the public function `caller`.
#[track_caller]
pub(crate) fn with<R>(caller: &str, read: impl FnOnce(&Thread<'_>) -> R) -> R {
    // SAFETY: `enter` sets the pointer only while it borrows the thread, further up this stack.
    match unsafe { RUNNING.get().as_ref() } {
        Some(thread) => read(thread),
        None => panic!("`{caller}` was called outside a kernel launch"),
    }
}

/// Suspends the running thread until those that it waits for have arrived.
#[track_caller]
pub(crate) fn wait(caller: &str, wait: Wait) -> Exchange {
    let exchange = with(caller, |thread| {
        let _restore = Restore(RUNNING.replace(ptr::null()));
        thread.yielder.map(|yielder| yielder.suspend(wait))
    });
    match exchange {
        Some(exchange) => exchange,
        None => panic!("`{caller}` was called, but the compiled kernel never reaches it"),
    }
}

/// Waits for the rest of the warp, and exchanges words with it.
#[track_caller]
pub(crate) fn exchange(caller: &str, word: u32) -> Exchange {
    let call = Location::caller();
    let exchange = wait(caller, Wait::Warp { word, call });
    assert!(
        !exchange.is_divergent,
        "only some lanes of a warp are at this operation; the others wait at another \
         warp operation or barrier, or in another iteration of a loop"
    );
    exchange
}

/// Yields now and then, so that a spinning thread cannot starve the one it waits for. Every atomic
/// read and fence calls this.
pub(crate) fn poll() {
    let should_yield = |thread: &Thread<'_>| {
        thread.polls.update(|polls| polls.wrapping_add(1));
        thread.yielder.is_some() && thread.polls.get().is_multiple_of(POLLS_PER_YIELD)
    };
    if is_running() && with("poll", should_yield) {
        wait("poll", Wait::Spin);
    }
}

/// Puts back the previous running thread when it is dropped.
struct Restore(*const Thread<'static>);

impl Drop for Restore {
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

impl<'a> Thread<'a> {
    /// Returns `None` for a thread of a partial block that lies outside the launch.
    pub(crate) fn new(
        launch: &'a LaunchContext,
        block_idx: Dim3,
        thread_idx: Dim3,
    ) -> Option<Thread<'a>> {
        let origin = block_idx.zip(launch.block, usize::wrapping_mul);
        let (global_idx, size) = (origin.zip(thread_idx, usize::wrapping_add), launch.global);
        let inside = global_idx.x < size.x && global_idx.y < size.y && global_idx.z < size.z;
        inside.then(|| Thread {
            launch,
            block_idx,
            thread_idx,
            global_idx,
            index: global_idx.flatten(size),
            shared_copy: 0,
            yielder: None,
            polls: Cell::new(0),
        })
    }

    /// Makes this a thread that runs as a coroutine, and so can wait for others.
    pub(crate) fn interleaved(self, yielder: &'a Yielder, shared_copy: usize) -> Thread<'a> {
        Thread {
            shared_copy,
            yielder: Some(yielder),
            ..self
        }
    }

    /// Runs `body` as this thread.
    pub(crate) fn enter(&self, body: impl FnOnce()) {
        let _restore = Restore(RUNNING.replace(ptr::from_ref(self).cast()));
        body();
    }
}

/// Defines the methods that a kernel's stub calls. They bound the lifetime that `params` leaves free.
macro_rules! views {
    ($($kind:ident -> $View:ty;)*) => {
        #[allow(clippy::mut_from_ref)]
        impl Thread<'_> {$(
            /// # Safety
            ///
            /// This thread must be running, and `buffer` must be in host memory and meet the
            /// conditions of the `params` module.
            pub unsafe fn $kind<T>(&self, buffer: &BufferArg<T>) -> $View {
                let start = ptr::with_exposed_provenance_mut(buffer.address as usize);
                // SAFETY: the caller meets those conditions.
                unsafe { params::$kind(start, buffer.len) }
            }
        )*}
    };
}

views! {
    const_pointer -> *const T;
    mut_pointer -> *mut T;
    slice -> &[T];
    slice_mut -> &mut [T];
    slots -> &[Slot<T>];
    element -> &mut T;
    optional_element -> Option<&mut T>;
    chunk -> Chunk<'_, T>;
    strided -> Strided<'_, T>;
}
