//! Racy and atomic accesses, and the pointer arithmetic that makes a kernel's parameters.
//!
//! Other blocks of a launch may run on other host threads. So even a racy access is a relaxed atomic
//! one here, and a race gives an unspecified number, as it does in compiled code.
//!
//! # Safety
//!
//! Each access takes an aligned pointer to a `T` that has no padding and is valid for any bits.
//! Concurrent accesses to that memory must also go through this module. For an `atomic_` function,
//! `T` must be a number of 32 or 64 bits.

pub use std::hint::unreachable_unchecked as unreachable;
use std::mem::MaybeUninit;
pub use std::mem::size_of;
pub use std::ptr::slice_from_raw_parts_mut as slice_from_parts;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::context;
use crate::in_kernel::number::Number;

/// Copies a `T` in pieces as wide as its alignment allows. A number of up to 64 bits is one piece.
unsafe fn relaxed_copy<T>(from: *const T, to: *mut T) {
    macro_rules! copy_as {
        ($Atomic:ty) => {
            for piece in 0..size_of::<T>() / size_of::<$Atomic>() {
                // SAFETY: the piece lies within each `T`, which is at least as aligned as it is.
                unsafe {
                    let bits = (*from.cast::<$Atomic>().add(piece)).load(Relaxed);
                    (*to.cast::<$Atomic>().add(piece)).store(bits, Relaxed);
                }
            }
        };
    }
    match align_of::<T>() {
        1 => copy_as!(AtomicU8),
        2 => copy_as!(AtomicU16),
        4 => copy_as!(AtomicU32),
        _ => copy_as!(AtomicU64),
    }
}

/// Reads a value that another thread may be writing.
pub unsafe fn racy_read<T>(from: *const T) -> T {
    let mut value = MaybeUninit::uninit();
    // SAFETY: the caller meets the module's conditions, and the copy initialises every byte.
    unsafe {
        relaxed_copy(from, value.as_mut_ptr());
        value.assume_init()
    }
}

/// Writes a value that another thread may be reading or writing.
pub unsafe fn racy_write<T>(to: *mut T, mut value: T) {
    // SAFETY: the caller meets the module's conditions.
    unsafe { relaxed_copy(&raw mut value, to) }
}

pub use racy_write as atomic_store;

/// Reads a number atomically.
pub unsafe fn atomic_load<T>(from: *const T) -> T {
    context::poll();
    // SAFETY: the caller meets the module's conditions.
    unsafe { racy_read(from) }
}

/// Defines read-modify-write operations, which return the old value. Each is written once, for an
/// `atomic` that is an `AtomicU32` or an `AtomicU64`, whichever has the size of `T`.
macro_rules! read_modify_write {
    ($atomic:ident: $($name:ident$(<$Bound:ident>)?($($operand:ident),*) = $update:expr;)*) => {$(
        pub unsafe fn $name<T: Copy $(+ $Bound)?>(place: *mut T, $($operand: T),*) -> T {
            context::poll();
            // SAFETY: the caller meets the module's conditions, so `T` has the atomic's layout.
            unsafe {
                if size_of::<T>() == 4 {
                    let $atomic = AtomicU32::from_ptr(place.cast());
                    transmute($update)
                } else {
                    let $atomic = AtomicU64::from_ptr(place.cast());
                    transmute($update)
                }
            }
        }
    )*};
}

read_modify_write! { atomic:
    atomic_swap(value) = atomic.swap(transmute(value), Relaxed);
    atomic_and(value) = atomic.fetch_and(transmute(value), Relaxed);
    atomic_or(value) = atomic.fetch_or(transmute(value), Relaxed);
    atomic_xor(value) = atomic.fetch_xor(transmute(value), Relaxed);
    atomic_add<Number>(value) = atomic.update(Relaxed, Relaxed, |old| transmute(T::__sum(transmute(old), value)));
    atomic_min<Number>(value) = atomic.update(Relaxed, Relaxed, |old| transmute(T::__min(transmute(old), value)));
    atomic_max<Number>(value) = atomic.update(Relaxed, Relaxed, |old| transmute(T::__max(transmute(old), value)));
    atomic_compare_exchange(expected, new) =
        atomic.compare_exchange(transmute(expected), transmute(new), Relaxed, Relaxed).unwrap_or_else(|found| found);
}

/// `base.offset(count)`, with the same conditions. A device compiles it faster than that method.
pub unsafe fn offset<T>(base: *mut T, count: isize) -> *mut T {
    // SAFETY: the caller keeps the result within the allocation.
    unsafe { base.offset(count) }
}

/// Divides by a `divisor` that must not be zero.
#[inline]
pub unsafe fn unchecked_div(dividend: usize, divisor: usize) -> usize {
    dividend / divisor
}

/// Like [`std::mem::transmute`], but it compares the sizes at run time, so it accepts generic types.
pub unsafe fn transmute<A: Copy, B>(value: A) -> B {
    assert!(size_of::<A>() == size_of::<B>());
    // SAFETY: the sizes are equal, and the caller promises that the bits are a valid `B`.
    unsafe { std::mem::transmute_copy(&value) }
}
