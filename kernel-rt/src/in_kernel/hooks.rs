//! The functions that failure and allocation go through. A kernel replaces them with overlays.
//!
//! A panic calls [`report_exception_name`], [`report_exception`], [`report_exception_frame`] for
//! each frame, and [`signal_exception`]. Then its thread ends, and the launch gives an error with
//! the formatted message. By default those four do nothing, and cost nothing.
//!
//! The `reference` device ignores overlays, and so always has the defaults.

use std::sync::PoisonError;
use std::{ptr, slice};

use bytemuck::{Pod, Zeroable};

use super::primitives::context;
use kernel_abi::SCRATCH_BYTES;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Granule([u8; 16]);

// SAFETY: it is sixteen bytes with no padding.
unsafe impl Zeroable for Granule {}
// SAFETY: as above.
unsafe impl Pod for Granule {}

/// The scratch memory of one launch, which all its host threads share.
#[derive(Default)]
pub(crate) struct Scratch {
    allocations: Vec<Vec<Granule>>,
    /// The bytes requested so far, including the requests that failed.
    requested: usize,
}

/// The last thing that a panicking thread does.
pub fn signal_exception() {}

/// Is given a panic's message as a format string, with `{0}` and so on where its values go.
pub fn report_exception(message: &str) {
    let _ = message;
}

/// Is given the kind of a panic: `bounds`, `arithmetic` or `panic`.
pub fn report_exception_name(name: &str) {
    let _ = name;
}

/// Is given each call that led to a panic, innermost first, whatever was inlined.
pub fn report_exception_frame(index: u32, function: &str, file: &str, line: u32) {
    let _ = (index, function, file, line);
}

/// Gives `size` zeroed bytes, aligned to 16, that last until the launch ends; or null.
///
/// A launch has 8 MiB for all its threads. Sizes are rounded up to 16, and nothing is freed.
#[track_caller]
pub fn allocate(size: usize) -> *mut u8 {
    context::with("allocate", |thread| {
        if size > SCRATCH_BYTES {
            return ptr::null_mut();
        }
        let mut scratch = (thread.launch.scratch.lock()).unwrap_or_else(PoisonError::into_inner);
        scratch.requested += size.next_multiple_of(16);
        if scratch.requested > SCRATCH_BYTES {
            return ptr::null_mut();
        }
        let allocation = vec![Granule::zeroed(); size.div_ceil(16)];
        scratch.allocations.push_mut(allocation).as_mut_ptr().cast()
    })
}

/// Is called when [`allocate`] has given null. By default it panics.
#[track_caller]
pub fn report_out_of_memory(size: usize) -> ! {
    panic!("the launch's scratch memory has no room for {size} bytes more")
}

/// Lends `body` `len` zeroed elements of the launch's scratch memory, for this thread alone.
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
    body(unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}
