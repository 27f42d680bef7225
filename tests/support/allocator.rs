//! A global allocator that counts each thread's allocations, and can refuse large ones.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// How many allocations this thread has made.
    pub static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    /// The bytes that this thread has allocated, less those that it has freed.
    pub static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    /// The largest allocation that this thread is granted.
    pub static LIMIT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// The allocator, for a test program's `#[global_allocator]`.
pub struct Counting;

// SAFETY: it either fails a call or passes it to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LIMIT.get() {
            return std::ptr::null_mut();
        }
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: our caller meets the same requirements.
        let start = unsafe { System.alloc(layout) };
        if !start.is_null() {
            LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        }
        start
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the block came from the system's allocator, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}
