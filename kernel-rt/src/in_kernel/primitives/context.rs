//! The kernel thread that is running, and its share of each buffer.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Mutex;
use std::{ptr, slice};

use crate::in_kernel::hooks::Scratch;
use crate::in_kernel::index::Dim3;
use crate::in_kernel::portion::{Chunk, Strided};
use crate::in_kernel::slot::Slot;
use crate::in_kernel::warp::LANES;

/// How often a thread reads atomically before it lets the others run.
const POLLS_PER_TURN: u32 = 64;

thread_local! {
    static RUNNING: Cell<*const Thread<'static>> = const { Cell::new(ptr::null()) };
}

/// What a suspended thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    Block,
    /// The rest of its warp, to which it offers a word.
    Warp {
        word: u32,
        call: &'static Location<'static>,
    },
    /// Its next turn, as it may be waiting for another thread's write.
    Spin,
}

/// What the lanes of a warp offered each other.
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
    /// Blocks that run at once have different copies of shared memory.
    pub(crate) shared_copy: usize,
    yielder: Option<&'a Yielder>,
    polls: Cell<u32>,
}

pub(crate) fn is_running() -> bool {
    !RUNNING.get().is_null()
}

/// Asks about the running thread on behalf of the public function `caller`.
#[track_caller]
pub(crate) fn with<R>(caller: &str, ask: impl FnOnce(&Thread<'_>) -> R) -> R {
    // SAFETY: `enter` sets the pointer only while it borrows the thread, further up this stack.
    match unsafe { RUNNING.get().as_ref() } {
        Some(thread) => ask(thread),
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

/// Waits for the rest of the warp, and trades words with it.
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

/// Comes before each atomic read or fence, and now and then lets other threads run.
pub(crate) fn poll() {
    let turn_is_over = |thread: &Thread<'_>| {
        thread.polls.update(|polls| polls.wrapping_add(1));
        thread.yielder.is_some() && thread.polls.get().is_multiple_of(POLLS_PER_TURN)
    };
    if is_running() && with("poll", turn_is_over) {
        wait("poll", Wait::Spin);
    }
}

struct Restore(*const Thread<'static>);

impl Drop for Restore {
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

impl<'a> Thread<'a> {
    /// Gives `None` for a thread past the launch's exact size.
    pub(crate) fn new(
        launch: &'a LaunchContext,
        block_idx: Dim3,
        thread_idx: Dim3,
    ) -> Option<Thread<'a>> {
        let corner = block_idx.zip(launch.block, usize::wrapping_mul);
        let (global_idx, size) = (corner.zip(thread_idx, usize::wrapping_add), launch.global);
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

    /// Lets the thread wait for others.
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

/// One method for each kind of parameter. Each may be called once for a thread, with a buffer in host
/// memory that was bound to this launch, and is borrowed, as that kind requires.
#[allow(clippy::missing_safety_doc, clippy::mut_from_ref)]
impl Thread<'_> {
    pub unsafe fn const_pointer<T>(&self, buffer: &BufferArg<T>) -> *const T {
        start(buffer)
    }

    pub unsafe fn mut_pointer<T>(&self, buffer: &BufferArg<T>) -> *mut T {
        start(buffer)
    }

    pub unsafe fn slice<T>(&self, buffer: &BufferArg<T>) -> &[T] {
        // SAFETY: the host shares the buffer, so nobody writes it.
        unsafe { slice::from_raw_parts(start(buffer), buffer.len) }
    }

    pub unsafe fn slice_mut<T>(&self, buffer: &BufferArg<T>) -> &mut [T] {
        // SAFETY: the launch's caller promised that threads keep to different elements.
        unsafe { slice::from_raw_parts_mut(start(buffer), buffer.len) }
    }

    pub unsafe fn slots<T>(&self, buffer: &BufferArg<T>) -> &[Slot<T>] {
        // SAFETY: a slot is a transparent cell, and every access through one is atomic.
        unsafe { slice::from_raw_parts(start(buffer).cast(), buffer.len) }
    }

    pub unsafe fn element<T>(&self, buffer: &BufferArg<T>) -> &mut T {
        // SAFETY: there is an element for each thread, and no other has this index.
        unsafe { &mut *start(buffer).add(self.index) }
    }

    pub unsafe fn optional_element<T>(&self, buffer: &BufferArg<T>) -> Option<&mut T> {
        // SAFETY: the index is in bounds, and no other thread has it.
        (self.index < buffer.len).then(|| unsafe { self.element(buffer) })
    }

    pub unsafe fn chunk<T>(&self, buffer: &BufferArg<T>) -> Chunk<'_, T> {
        // SAFETY: the buffer holds a run of this length for each thread.
        Chunk(unsafe {
            slice::from_raw_parts_mut(start(buffer).add(self.index * buffer.len), buffer.len)
        })
    }

    pub unsafe fn strided<T>(&self, buffer: &BufferArg<T>) -> Strided<'_, T> {
        let stride = self.launch.threads;
        let len = buffer.len.saturating_sub(self.index).div_ceil(stride);
        // SAFETY: those elements are in bounds, and no other thread's indices have this remainder.
        unsafe { Strided::new(start(buffer).wrapping_add(self.index), stride, len) }
    }
}

fn start<T>(buffer: &BufferArg<T>) -> *mut T {
    ptr::with_exposed_provenance_mut(buffer.address as usize)
}
