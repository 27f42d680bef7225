//! An element that several threads can reach.

use std::cell::UnsafeCell;

use bytemuck::Pod;

use super::number::{Integer, Number};
use super::primitives;

/// An element of a buffer, or of shared memory, that several threads can read and write.
///
/// A race between `get` and `set` gives an unspecified number, never memory unsafety. The other
/// methods are relaxed atomic operations, which `fence` orders.
#[repr(transparent)]
pub struct Slot<T>(UnsafeCell<T>);

/// A 32- or 64-bit number, which a [`Slot`] can load, store, swap, compare and add atomically.
pub trait Atomic: Pod + Number {}

/// A 32- or 64-bit integer, for which a [`Slot`] also has atomic bit operations, minimum and maximum.
pub trait AtomicInteger: Atomic + Integer {}

macro_rules! mark {
    ($marker:ident: $($ty:ty),*) => {$(impl $marker for $ty {})*};
}

mark!(Atomic: u32, i32, u64, i64, usize, isize, f32, f64);
mark!(AtomicInteger: u32, i32, u64, i64, usize, isize);

impl<T: Copy> Slot<T> {
    /// Reads the element. Reads between two barriers may be merged.
    pub fn get(&self) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::racy_read(self.0.get()) }
    }

    /// Writes the element. Writes between two barriers may be merged.
    pub fn set(&self, value: T) {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::racy_write(self.0.get(), value) }
    }
}

impl<T: Atomic> Slot<T> {
    /// Reads the element atomically.
    pub fn load(&self) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_load(self.0.get()) }
    }

    /// Writes the element atomically.
    pub fn store(&self, value: T) {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_store(self.0.get(), value) }
    }

    /// Writes the element, and gives what it held.
    pub fn swap(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_swap(self.0.get(), value) }
    }

    /// Adds to the element, and gives what it held. Integers wrap.
    pub fn fetch_add(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_add(self.0.get(), value) }
    }

    /// Writes `new` if the element has the bits of `current`. Gives what it held, as `Ok` if it wrote.
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        let old = unsafe { primitives::atomic_compare_exchange(self.0.get(), current, new) };
        if bytemuck::bytes_of(&old) != bytemuck::bytes_of(&current) {
            return Err(old);
        }
        Ok(old)
    }
}

impl<T: AtomicInteger> Slot<T> {
    /// Lowers the element to at most `value`, and gives what it held.
    pub fn fetch_min(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_min(self.0.get(), value) }
    }

    /// Raises the element to at least `value`, and gives what it held.
    pub fn fetch_max(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_max(self.0.get(), value) }
    }

    /// Clears the bits of the element that `value` lacks, and gives what it held.
    pub fn fetch_and(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_and(self.0.get(), value) }
    }

    /// Sets the bits of the element that `value` has, and gives what it held.
    pub fn fetch_or(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_or(self.0.get(), value) }
    }

    /// Flips the bits of the element that `value` has, and gives what it held.
    pub fn fetch_xor(&self, value: T) -> T {
        // SAFETY: a slot holds plain numbers, and every access to it is a racy or atomic one.
        unsafe { primitives::atomic_xor(self.0.get(), value) }
    }
}
