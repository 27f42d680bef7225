//! How an entry point makes each kind of parameter from a buffer. The host has checked the lengths.

use core::intrinsics::{
    index, offset, size_of, slice_from_parts, thread_count, unchecked_div, unreachable,
};

use crate::portion::{Chunk, Strided};
use crate::slot::Slot;

/// Tells the optimiser that no buffer passes `isize::MAX` bytes, so that adding to an index cannot wrap.
fn bounded<T>(len: usize) -> usize {
    if size_of::<T>() != 0 && len > unchecked_div(isize::MAX as usize, size_of::<T>()) {
        unreachable()
    }
    len
}

pub fn slice<'a, T>(address: *mut T, len: usize) -> &'a [T] {
    &*slice_from_parts::<T>(address, bounded::<T>(len))
}

pub fn slice_mut<'a, T>(address: *mut T, len: usize) -> &'a mut [T] {
    &mut *slice_from_parts::<T>(address, bounded::<T>(len))
}

pub fn slots<'a, T>(address: *mut T, len: usize) -> &'a [Slot<T>] {
    &*slice_from_parts(address as *const Slot<T>, bounded::<T>(len))
}

pub fn element<'a, T>(address: *mut T, _len: usize) -> &'a mut T {
    &mut *offset::<T>(address, index() as isize)
}

pub fn optional_element<'a, T>(address: *mut T, len: usize) -> Option<&'a mut T> {
    if index() < len {
        Some(element(address, len))
    } else {
        None
    }
}

/// `len` is one thread's run.
pub fn chunk<'a, T>(address: *mut T, len: usize) -> Chunk<'a, T> {
    let start = index().wrapping_mul(len);
    Chunk(slice_mut(offset::<T>(address, start as isize), len))
}

/// The division is the same in every thread; those below its remainder have one element more.
pub fn strided<'a, T>(address: *mut T, len: usize) -> Strided<'a, T> {
    let rounds = unchecked_div(len, thread_count());
    let extra = index() < len.wrapping_sub(rounds.wrapping_mul(thread_count()));
    Strided::new(
        address.wrapping_add(index()),
        thread_count(),
        rounds.wrapping_add(extra as usize),
    )
}

pub fn const_pointer<T>(address: *mut T, _len: usize) -> *const T {
    address
}

pub fn mut_pointer<T>(address: *mut T, _len: usize) -> *mut T {
    address
}
