//! A launch's scratch memory, as separate heap allocations that live until the launch ends.

use std::ptr;
use std::sync::PoisonError;

use bytemuck::{Pod, Zeroable};

use super::{SCRATCH_BYTES, context};

/// The unit of size and alignment in scratch memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Granule([u8; 16]);

/// The scratch memory of one launch, which all its host threads share.
#[derive(Default)]
pub struct Scratch {
    allocations: Vec<Vec<Granule>>,
    /// The bytes requested so far, including the requests that failed.
    requested: usize,
}

/// Returns `size` zeroed bytes, or null if they do not fit. `size` is a whole number of granules.
#[track_caller]
pub fn reserve_scratch(size: usize) -> *mut u8 {
    context::with("allocate", |thread| {
        let mut scratch = (thread.launch.scratch.lock()).unwrap_or_else(PoisonError::into_inner);
        scratch.requested += size;
        if scratch.requested > SCRATCH_BYTES {
            return ptr::null_mut();
        }
        let allocation = vec![Granule::zeroed(); size / size_of::<Granule>()];
        scratch.allocations.push_mut(allocation).as_mut_ptr().cast()
    })
}
