//! Asynchronous copies from a buffer to shared memory, with `cp.async`.

use super::layout::{aligned_span, check_alignment};
use crate::bytemuck::Pod;
use crate::in_kernel::primitives::{has_ptx, in_global_memory, in_shared_memory};
use crate::in_kernel::slot::Slot;

/// Starts to copy `N` elements, of 4, 8 or 16 bytes in all, from `from[start..]` to `to[at..]`. It
/// needs sm_80. Unless it is from a buffer to shared memory, the copy is made at once.
///
/// Until [`commit_copies`] and [`wait_for_copies`] have covered it, accessing `to[at..]` or changing
/// `from[start..]` is a race. Other threads also need a barrier after that wait.
///
/// # Panics
///
/// If either range is out of bounds, if its index is not a multiple of `N`, or if its slice is not aligned
/// to the size of the copy.
#[track_caller]
pub fn copy_async<T: Pod, const N: usize>(to: &[Slot<T>], at: usize, from: &[T], start: usize) {
    let (target, source) = (aligned_span(to, at, N), aligned_span(from, start, N));
    // SAFETY: both ranges are aligned and in bounds.
    unsafe { start_copy::<T, N>(target, source, None) }
}

/// As [`copy_async`], but it writes zeros unless the range `is_wanted` and is within `from`.
/// This pads the edges of a matrix, without a branch.
///
/// # Panics
///
/// Also if the length of `from` is not a multiple of `N`.
#[track_caller]
pub fn copy_async_or_zero<T: Pod, const N: usize>(
    to: &[Slot<T>],
    at: usize,
    from: &[T],
    start: usize,
    is_wanted: bool,
) {
    let (target, len) = (aligned_span(to, at, N), from.len());
    assert!(
        len.is_multiple_of(N),
        "the len {len} is not a multiple of {N}"
    );
    check_alignment(from, start, N);
    let is_zeros = !is_wanted | (start >= len);
    // An empty slice may start anywhere, and even an address that is ignored should be aligned.
    let excess = from.as_ptr() as usize % (N * size_of::<T>());
    let base = from.as_ptr().wrapping_byte_sub(excess);
    // SAFETY: both ranges are aligned, and each is in bounds if it is touched.
    unsafe { start_copy::<T, N>(target, base.wrapping_add(start), Some(is_zeros)) }
}

/// # Safety
///
/// Both ranges are aligned to their size and in bounds, but the source need not be if it `is_zeros`.
unsafe fn start_copy<T, const N: usize>(
    target: *const Slot<T>,
    source: *const T,
    is_zeros: Option<bool>,
) {
    const {
        assert!(
            matches!(N * size_of::<T>(), 4 | 8 | 16),
            "an asynchronous copy moves 4, 8 or 16 bytes"
        );
    }
    macro_rules! start {
        ($instruction:literal) => {
            match is_zeros {
                None => crate::ptx!(
                    concat!($instruction, " [{}], [{}], {};"),
                    in(shared) target, in(global) source, const N * size_of::<T>(),
                    options(arch = "sm_80")
                ),
                Some(is_zeros) => crate::ptx!(
                    concat!($instruction, " [{}], [{}], {}, {};"),
                    in(shared) target, in(global) source, const N * size_of::<T>(), in(reg) is_zeros,
                    options(arch = "sm_80", version = "7.5")
                ),
            }
        };
    }
    if has_ptx() && in_shared_memory(target) && in_global_memory(source) {
        // SAFETY: the ranges are valid and in the right address spaces. Both outlive the copy, as a thread
        // waits for its copies before it ends.
        unsafe {
            // Only the largest copies can bypass the L1 cache.
            if const { N * size_of::<T>() == 16 } {
                start!("cp.async.cg.shared.global");
            } else {
                start!("cp.async.ca.shared.global");
            }
        }
        return;
    }
    let (target, source) = (target as *const Slot<u32>, source as *const u32);
    for word in 0..N * size_of::<T>() / 4 {
        // SAFETY: the words are aligned, and in their ranges.
        unsafe {
            let value = if is_zeros == Some(true) {
                0
            } else {
                *source.add(word)
            };
            (*target.add(word)).set(value);
        }
    }
}

/// Closes a group of the copies that this thread has started since the last call. It may be empty.
pub fn commit_copies() {
    if has_ptx() {
        // SAFETY: it only marks copies.
        unsafe { crate::ptx!("cp.async.commit_group;", options(arch = "sm_80")) }
    }
}

/// Waits for all of this thread's groups of copies but the latest `PENDING`.
pub fn wait_for_copies<const PENDING: usize>() {
    const { assert!(PENDING < 64, "at most 63 groups can be left pending") };
    if has_ptx() {
        // SAFETY: it only waits.
        unsafe { crate::ptx!("cp.async.wait_group {};", const PENDING, options(arch = "sm_80")) }
    }
}
