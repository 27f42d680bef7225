//! The runtime's replaceable functions, and its side of printing and scratch memory.
//! The compiler's `abi` module has the layout of both memories.

use core::intrinsics::{atomic_add, output_memory, scratch_memory};

use crate::memory_sizes::{HEADER_BYTES, OUTPUT_BYTES, SCRATCH_BYTES};

#[hook]
pub fn signal_exception() {}

#[hook]
pub fn report_exception(message: &str) {}

#[hook]
pub fn report_exception_name(name: &str) {}

#[hook]
pub fn report_exception_frame(index: u32, function: &str, file: &str, line: u32) {}

#[hook]
pub fn allocate(size: usize) -> *mut u8 {
    if size > SCRATCH_BYTES {
        return core::ptr::null_mut();
    }
    reserve(scratch_memory(), size.wrapping_add(15) & !15, SCRATCH_BYTES)
}

#[hook]
pub fn report_out_of_memory(size: usize) -> ! {
    panic!("the launch's scratch memory has no room for {size} bytes more")
}

pub fn with_scratch<T, R>(len: usize, body: impl FnOnce(&mut [T]) -> R) -> R {
    const {
        assert!(
            align_of::<T>() <= 16,
            "scratch memory is aligned to 16 bytes"
        )
    };
    let size = len.saturating_mul(size_of::<T>());
    let start = allocate(size);
    if start.is_null() {
        report_out_of_memory(size);
    }
    body(&mut *core::intrinsics::slice_from_parts(
        start as *const T,
        len,
    ))
}

/// The next `size` of the `room` bytes after a memory's header, or null.
fn reserve(memory: *mut u8, size: usize, room: usize) -> *mut u8 {
    let start = atomic_add(memory as *mut usize, size);
    if start > room || size > room.wrapping_sub(start) {
        return core::ptr::null_mut();
    }
    memory.add(HEADER_BYTES.wrapping_add(start))
}

/// Starts a record of output, and gives the place for its `size` bytes of values, or null.
pub(crate) fn begin_print(message: u32, tag: u32, size: usize) -> *mut u8 {
    let record = reserve(output_memory(), size.wrapping_add(8), OUTPUT_BYTES);
    if record.is_null() {
        return record;
    }
    *(record as *mut [u32; 2]) = [message, tag];
    record.add(8)
}

pub(crate) fn with_thread(tag: u32) -> u32 {
    tag | (core::intrinsics::index() as u32) << 4u32
}

/// Puts text in records of output that have this tag.
pub(crate) struct Output(u32);

impl core::fmt::Write for Output {
    #[inline(never)]
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        let place = begin_print(text.len() as u32, self.0, text.len().wrapping_add(7) & !7);
        if !place.is_null() {
            core::intrinsics::copy(text.as_ptr(), place, text.len());
        }
        Ok(())
    }
}

/// One call on the way to a panic. The compiler writes these.
#[repr(C)]
pub(crate) struct Frame {
    outer: *const Frame,
    function: &'static str,
    file: &'static str,
    line: usize,
}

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
