//! Accesses to memory that other kernel threads may be using, possibly on other host threads.
//!
//! Every access is a relaxed atomic one, so a race gives an unspecified number rather than undefined
//! behaviour, as it does in compiled code.
//!
//! # Safety
//!
//! Each function takes an aligned pointer to a `T` that has no padding and is valid for any bits.
//! Concurrent accesses to that memory must also go through this module.

use std::mem::MaybeUninit;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{self, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use bytemuck::{Pod, bytes_of};

use super::context;
use crate::in_kernel::number::{Integer, Number};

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

/// Reads a 32- or 64-bit number atomically.
pub unsafe fn atomic_load<T>(from: *const T) -> T {
    context::poll();
    // SAFETY: the caller meets the module's conditions.
    unsafe { racy_read(from) }
}

/// Replaces a 32- or 64-bit number atomically with what `change` makes of it, and returns the old one.
unsafe fn update<T: Copy>(place: *mut T, change: impl Fn(T) -> T) -> T {
    macro_rules! update_as {
        ($Atomic:ty) => {{
            // SAFETY: the caller meets the module's conditions, and `T` has the atomic's size and alignment.
            unsafe {
                let change = |bits| transmute(change(transmute(bits)));
                transmute((*place.cast::<$Atomic>()).update(Relaxed, Relaxed, change))
            }
        }};
    }
    context::poll();
    match size_of::<T>() {
        4 => update_as!(AtomicU32),
        _ => update_as!(AtomicU64),
    }
}

macro_rules! updates {
    ($($name:ident($($operand:ident),*) where $Bound:path: $change:expr;)*) => {$(
        /// Updates a 32- or 64-bit number atomically, and returns the old one.
        pub unsafe fn $name<T: Copy + $Bound>(place: *mut T, $($operand: T),*) -> T {
            // SAFETY: the caller meets the module's conditions.
            unsafe { update(place, $change) }
        }
    )*};
}

updates! {
    atomic_swap(value) where Number: |_| value;
    atomic_add(value) where Number: |old| T::__sum(old, value);
    atomic_min(value) where Number: |old| T::__min(old, value);
    atomic_max(value) where Number: |old| T::__max(old, value);
    atomic_and(value) where Integer: |old| T::__and(old, value);
    atomic_or(value) where Integer: |old| T::__or(old, value);
    atomic_xor(value) where Integer: |old| T::__xor(old, value);
    atomic_compare_exchange(expected, new) where Pod: |old| if bytes_of(&old) == bytes_of(&expected) { new } else { old };
}

/// Orders this thread's earlier accesses before its later ones, for every thread.
pub fn fence() {
    context::poll();
    atomic::fence(SeqCst);
}

/// Like [`std::mem::transmute`], but it compares the sizes at run time, so it accepts generic types.
pub unsafe fn transmute<A: Copy, B>(value: A) -> B {
    assert!(size_of::<A>() == size_of::<B>());
    // SAFETY: the sizes are equal, and the caller promises that the bits are a valid `B`.
    unsafe { std::mem::transmute_copy(&value) }
}
