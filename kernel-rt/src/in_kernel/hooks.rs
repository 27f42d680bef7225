//! The functions that panics and allocations go through, which a kernel can replace with overlays.
//!
//! A panic calls [`report_exception_name`], [`report_exception`], [`report_exception_frame`] for
//! each frame, and [`signal_exception`]. Then its thread ends, and the launch returns an error with
//! the formatted message. By default those four do nothing, and cost nothing.
//!
//! The `reference` device ignores overlays, and so always has the defaults.

use super::primitives::{SCRATCH_BYTES, reserve_scratch, slice_from_parts};
use crate::bytemuck::Pod;

/// Called last, just before a panicking thread ends.
#[cfg_attr(kernel_compiler, hook)]
pub fn signal_exception() {}

/// Receives a panic's message as a format string, with `{0}` and so on where its values go.
#[cfg_attr(kernel_compiler, hook)]
pub fn report_exception(message: &str) {
    let _ = message;
}

/// Receives the kind of a panic: `bounds`, `arithmetic` or `panic`.
#[cfg_attr(kernel_compiler, hook)]
pub fn report_exception_name(name: &str) {
    let _ = name;
}

/// Receives each call that led to a panic, innermost first, including calls that were inlined.
#[cfg_attr(kernel_compiler, hook)]
pub fn report_exception_frame(index: u32, function: &str, file: &str, line: u32) {
    let _ = (index, function, file, line);
}

/// Returns `size` zeroed bytes, aligned to 16, that last until the launch ends, or null if they do not fit.
///
/// A launch has 8 MiB for all its threads. Sizes are rounded up to 16, and nothing is freed.
#[track_caller]
#[cfg_attr(kernel_compiler, hook)]
pub fn allocate(size: usize) -> *mut u8 {
    if size > SCRATCH_BYTES {
        return core::ptr::null_mut();
    }
    reserve_scratch(size.wrapping_add(15) & !15)
}

/// Called when [`allocate`] has returned null. By default it panics.
#[track_caller]
#[cfg_attr(kernel_compiler, hook)]
pub fn report_out_of_memory(size: usize) -> ! {
    panic!("the launch's scratch memory has no room for {size} bytes more")
}

/// Calls `body` with `len` zeroed elements of the launch's scratch memory, for this thread alone.
///
/// # Panics
///
/// If the launch's threads ask for more than 8 MiB in all; see [`allocate`].
#[track_caller]
pub fn with_scratch<T: Pod, R>(len: usize, body: impl FnOnce(&mut [T]) -> R) -> R {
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
    // SAFETY: the memory is zeroed, aligned, given out once, and outlives this thread of the launch.
    body(unsafe { &mut *slice_from_parts(start as *mut T, len) })
}
