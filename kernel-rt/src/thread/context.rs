//! The kernel thread that is running, and its share of each buffer.

use std::cell::Cell;
use std::{ptr, slice};

use super::index::Dim3;
use super::portion::{Chunk, Strided};
use super::slot::Slot;
use super::warp::LANES;
use crate::launch::{BufferArg, Geometry};

thread_local! {
    static RUNNING: Cell<*const Thread<'static>> = const { Cell::new(ptr::null()) };
}

/// What a suspended thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    Block,
    /// The rest of its warp, to which it offers a word.
    Warp(u32),
}

/// What the lanes of a warp offered each other.
#[derive(Clone, Copy, Default)]
pub(crate) struct Exchange {
    pub words: [u32; LANES],
    /// A bit for each lane that took part.
    pub present: u32,
}

pub(crate) type Yielder = corosensei::Yielder<Exchange, Wait>;

/// One thread of a launch.
#[doc(hidden)]
pub struct Thread<'a> {
    pub(crate) geometry: &'a Geometry,
    pub(crate) block_idx: Dim3,
    pub(crate) thread_idx: Dim3,
    pub(crate) global_idx: Dim3,
    pub(crate) index: usize,
    yielder: Option<&'a Yielder>,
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

struct Restore(*const Thread<'static>);

impl Drop for Restore {
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}

impl<'a> Thread<'a> {
    /// Gives `None` for a thread past the launch's exact size.
    pub(crate) fn new(
        geometry: &'a Geometry,
        block_idx: Dim3,
        thread_idx: Dim3,
    ) -> Option<Thread<'a>> {
        let corner = block_idx.zip(geometry.block, usize::wrapping_mul);
        let (global_idx, size) = (corner.zip(thread_idx, usize::wrapping_add), geometry.global);
        let inside = global_idx.x < size.x && global_idx.y < size.y && global_idx.z < size.z;
        inside.then(|| Thread {
            geometry,
            block_idx,
            thread_idx,
            global_idx,
            index: global_idx.flatten(size),
            yielder: None,
        })
    }

    /// Lets the thread wait for others.
    pub(crate) fn with_yielder(self, yielder: &'a Yielder) -> Thread<'a> {
        Thread {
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
        // SAFETY: such kernels never wait, so each thread ends before the next starts.
        unsafe { slice::from_raw_parts_mut(start(buffer), buffer.len) }
    }

    pub unsafe fn slots<T>(&self, buffer: &BufferArg<T>) -> &[Slot<T>] {
        // SAFETY: a slot is a transparent cell, and all threads run on this host thread.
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
        let stride = self.geometry.threads;
        let len = buffer.len.saturating_sub(self.index).div_ceil(stride);
        // SAFETY: those elements are in bounds, and no other thread's indices have this remainder.
        unsafe { Strided::new(start(buffer).wrapping_add(self.index), stride, len) }
    }
}

fn start<T>(buffer: &BufferArg<T>) -> *mut T {
    ptr::with_exposed_provenance_mut(buffer.address as usize)
}
