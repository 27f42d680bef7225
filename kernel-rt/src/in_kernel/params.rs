//! Makes a thread's view of a buffer, for each kind of kernel parameter.
//!
//! The compiler calls these by name in a kernel's entry point, and the `reference` device calls them
//! through `Thread`.
//!
//! # Safety
//!
//! `address` and `len` must describe a buffer that the host has checked against the launch, and has
//! borrowed for `'a` as that kind of parameter requires. A thread may make one view of it.

use super::partition::{Chunk, Strided};
use super::primitives::{
    index, offset, size_of, slice_from_parts, thread_count, unchecked_div, unreachable,
};
use super::slot::Slot;

/// Tells the optimiser that no buffer exceeds `isize::MAX` bytes, so adding to an index cannot wrap.
unsafe fn bounded<T>(len: usize) -> usize {
    // SAFETY: the divisor is not zero, and no allocation is that large.
    unsafe {
        if size_of::<T>() != 0 && len > unchecked_div(isize::MAX as usize, size_of::<T>()) {
            unreachable()
        }
    }
    len
}

pub unsafe fn slice<'a, T>(address: *mut T, len: usize) -> &'a [T] {
    // SAFETY: the host has a shared borrow of the buffer, so nobody writes it.
    unsafe { &*slice_from_parts::<T>(address, bounded::<T>(len)) }
}

pub unsafe fn slice_mut<'a, T>(address: *mut T, len: usize) -> &'a mut [T] {
    // SAFETY: the launch's caller has promised that threads keep to different elements.
    unsafe { &mut *slice_from_parts::<T>(address, bounded::<T>(len)) }
}

pub unsafe fn slots<'a, T>(address: *mut T, len: usize) -> &'a [Slot<T>] {
    // SAFETY: a slot has the layout of its element, and every access through one tolerates a race.
    unsafe { &*slice_from_parts(address as *mut Slot<T>, bounded::<T>(len)) }
}

pub unsafe fn element<'a, T>(address: *mut T, _len: usize) -> &'a mut T {
    // SAFETY: there is an element for each thread, and no other thread has this index.
    unsafe { &mut *offset::<T>(address, index() as isize) }
}

pub unsafe fn optional_element<'a, T>(address: *mut T, len: usize) -> Option<&'a mut T> {
    if index() < len {
        // SAFETY: this thread has an element.
        Some(unsafe { element(address, len) })
    } else {
        None
    }
}

/// Here `len` is the number of elements that each thread has.
pub unsafe fn chunk<'a, T>(address: *mut T, len: usize) -> Chunk<'a, T> {
    let start = index().wrapping_mul(len);
    // SAFETY: the buffer holds `len` elements for each thread, and these are this thread's.
    Chunk(unsafe { slice_mut(offset::<T>(address, start as isize), len) })
}

/// Dividing `len` by the thread count is uniform, so it is cheaper than a division for each thread.
/// The threads below the remainder have one more element.
pub unsafe fn strided<'a, T>(address: *mut T, len: usize) -> Strided<'a, T> {
    // SAFETY: the launch has at least this thread. Its elements are in bounds, and no other thread's
    // indices have the same remainder.
    unsafe {
        let each = unchecked_div(len, thread_count());
        let extra = index() < len.wrapping_sub(each.wrapping_mul(thread_count()));
        let first = address.wrapping_add(index());
        Strided::new(first, thread_count(), each.wrapping_add(extra as usize))
    }
}

pub unsafe fn const_pointer<T>(address: *mut T, _len: usize) -> *const T {
    address
}

pub unsafe fn mut_pointer<T>(address: *mut T, _len: usize) -> *mut T {
    address
}
