//! Raw pointers.

mod function;
mod methods;
mod non_null;

pub use self::function::fn_addr_eq;
pub use self::non_null::NonNull;
use crate::hash::Hasher;
use crate::intrinsics;
use crate::mem::{self, MaybeUninit};

pub fn null<T>() -> *const T {
    0usize as *const T
}
pub fn null_mut<T>() -> *mut T {
    0usize as *mut T
}
pub fn dangling<T>() -> *const T {
    align_of::<T>() as *const T
}
pub fn dangling_mut<T>() -> *mut T {
    align_of::<T>() as *mut T
}
pub fn without_provenance<T>(address: usize) -> *const T {
    address as *const T
}
pub fn without_provenance_mut<T>(address: usize) -> *mut T {
    address as *mut T
}
pub fn with_exposed_provenance<T>(address: usize) -> *const T {
    address as *const T
}
pub fn with_exposed_provenance_mut<T>(address: usize) -> *mut T {
    address as *mut T
}
pub fn from_ref<T: ?Sized>(reference: &T) -> *const T {
    reference
}
pub fn from_mut<T: ?Sized>(reference: &mut T) -> *mut T {
    reference
}
pub fn slice_from_raw_parts<T>(start: *const T, len: usize) -> *const [T] {
    intrinsics::slice_from_parts(start, len)
}
pub fn slice_from_raw_parts_mut<T>(start: *mut T, len: usize) -> *mut [T] {
    intrinsics::slice_from_parts::<T>(start, len)
}

pub fn eq<T: ?Sized>(a: *const T, b: *const T) -> bool {
    addr_eq(a, b) && length(a) == length(b)
}

pub fn addr_eq<T: ?Sized, U: ?Sized>(a: *const T, b: *const U) -> bool {
    a.addr() == b.addr()
}

pub fn hash<T: ?Sized, S: Hasher>(pointer: *const T, state: &mut S) {
    S::write_usize(state, pointer.addr());
    if size_of::<*const T>() != size_of::<usize>() {
        S::write_usize(state, length(pointer));
    }
}

/// The length that a wide pointer carries, and zero for a thin one.
fn length<T: ?Sized>(pointer: *const T) -> usize {
    if size_of::<*const T>() == size_of::<usize>() {
        return 0;
    }
    intrinsics::slice_len(intrinsics::read(
        &pointer as *const *const T as *const *const [u8],
    ))
}

pub unsafe fn read<T>(from: *const T) -> T {
    intrinsics::read(from)
}
pub unsafe fn read_unaligned<T>(from: *const T) -> T {
    intrinsics::read_unaligned(from)
}
pub unsafe fn write<T>(to: *mut T, value: T) {
    intrinsics::write(to, value)
}
pub unsafe fn write_unaligned<T>(to: *mut T, value: T) {
    intrinsics::write_unaligned(to, value)
}
pub unsafe fn drop_in_place<T: ?Sized>(place: *mut T) {
    intrinsics::drop_in_place(place)
}
pub unsafe fn copy<T>(from: *const T, to: *mut T, count: usize) {
    intrinsics::copy(from, to, count)
}

pub unsafe fn copy_nonoverlapping<T>(from: *const T, to: *mut T, count: usize) {
    intrinsics::copy(from, to, count)
}

/// The fence keeps the access from being merged with an earlier one.
pub unsafe fn read_volatile<T>(from: *const T) -> T {
    intrinsics::fence();
    intrinsics::read(from)
}

/// The fence keeps the access from being merged with a later one.
pub unsafe fn write_volatile<T>(to: *mut T, value: T) {
    intrinsics::write(to, value);
    intrinsics::fence();
}

pub unsafe fn write_bytes<T>(to: *mut T, byte: u8, count: usize) {
    for i in 0..count.wrapping_mul(size_of::<T>()) {
        intrinsics::write((to as *mut u8).add(i), byte);
    }
}

pub unsafe fn replace<T>(place: *mut T, value: T) -> T {
    mem::replace(&mut *place, value)
}

/// Swaps all the bytes, whether or not they are padding or make a valid `T`.
pub unsafe fn swap<T>(a: *mut T, b: *mut T) {
    mem::swap::<MaybeUninit<T>>(&mut *a.cast(), &mut *b.cast())
}

pub unsafe fn swap_nonoverlapping<T>(a: *mut T, b: *mut T, count: usize) {
    if size_of::<T>() == 0 {
        return;
    }
    for i in 0..count {
        swap(a.add(i), b.add(i));
    }
}
