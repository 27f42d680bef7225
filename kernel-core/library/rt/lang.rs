//! The functions that the compiler calls to print and to report a panic's backtrace.
//! kernel-abi's `arenas` module describes the layout of output and scratch memory.

use core::intrinsics::{atomic_add, output_memory};

use crate::abi::{ARENA_HEADER_BYTES, OUTPUT_BYTES, TAG_THREAD_SHIFT};
use crate::hooks::report_exception_frame;

/// A record of output starts with a message's index and a tag.
type RecordHeader = [u32; 2];

/// Reserves `size` bytes of an arena that has this `capacity`. Returns null if they do not fit.
pub(crate) fn reserve(arena: *mut u8, size: usize, capacity: usize) -> *mut u8 {
    let start = atomic_add(arena as *mut usize, size);
    if start > capacity || size > capacity.wrapping_sub(start) {
        return core::ptr::null_mut();
    }
    arena.add(ARENA_HEADER_BYTES.wrapping_add(start))
}

/// Starts a record of output, and returns where its `size` bytes of arguments go, or null.
pub(crate) fn begin_print(message: u32, tag: u32, size: usize) -> *mut u8 {
    let header = size_of::<RecordHeader>();
    let record = reserve(output_memory(), size.wrapping_add(header), OUTPUT_BYTES);
    if record.is_null() {
        return record;
    }
    *(record as *mut RecordHeader) = [message, tag];
    record.add(header)
}

/// Adds this thread's index to a tag, so that the host can join the records of one print.
pub(crate) fn with_thread(tag: u32) -> u32 {
    tag | (core::intrinsics::index() as u32) << TAG_THREAD_SHIFT
}

/// A writer that puts each string in a record of output with this tag.
pub(crate) struct Output(u32);

impl core::fmt::Write for Output {
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        let payload = begin_print(text.len() as u32, self.0, text.len().wrapping_add(7) & !7);
        if !payload.is_null() {
            core::intrinsics::copy(text.as_ptr(), payload, text.len());
        }
        Ok(())
    }
}

/// One call in the chain that led to a panic. The compiler builds these on the stack.
#[repr(C)]
pub(crate) struct Frame {
    outer: *const Frame,
    function: &'static str,
    file: &'static str,
    line: usize,
}

/// Passes each frame to the hook, innermost first.
pub(crate) fn report_frames(mut frame: *const Frame) {
    let mut index = 0u32;
    while !frame.is_null() {
        report_exception_frame(
            index,
            (*frame).function,
            (*frame).file,
            (*frame).line as u32,
        );
        frame = (*frame).outer;
        index = index.wrapping_add(1);
    }
}
