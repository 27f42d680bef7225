//! Memory that several threads can read and write.

use core::cell::UnsafeCell;

use super::number::Number;
use super::primitives::{self, transmute};
use crate::bytemuck::Pod;

/// An element of a buffer, or of shared memory, that several threads can read and write.
///
/// A race between `get` and `set` gives an unspecified number, never memory unsafety. The other
/// methods are relaxed atomic operations, which `fence` orders.
// Safe code gets a slot only for a `Pod` element, and only these methods reach the element. That is
// what each racy or atomic primitive requires of its pointer.
#[repr(transparent)]
pub struct Slot<T>(UnsafeCell<T>);

/// A 32- or 64-bit number, which a [`Slot`] can load, store, swap, compare and add atomically.
pub trait Atomic: Pod + Number {}

/// A 32- or 64-bit integer, for which a [`Slot`] also has atomic bit operations, minimum and maximum.
pub trait AtomicInteger: Atomic {}

macro_rules! implement {
    ($Marker:ident for $($T:ty),*) => {$(impl $Marker for $T {})*};
}

#[cfg_attr(kernel_compiler, wanted_by(Atomic))]
implement!(Atomic for u32, i32, u64, i64, usize, isize, f32, f64);
#[cfg_attr(kernel_compiler, wanted_by(AtomicInteger))]
implement!(AtomicInteger for u32, i32, u64, i64, usize, isize);

impl<T: Copy> Slot<T> {
    /// Reads the element. Reads between two barriers may be merged.
    pub fn get(&self) -> T {
        // SAFETY: the pointer is a slot's.
        unsafe { primitives::racy_read::<T>(self.0.get()) }
    }

    /// Writes the element. Writes between two barriers may be merged.
    pub fn set(&self, value: T) {
        // SAFETY: the pointer is a slot's.
        unsafe { primitives::racy_write(self.0.get(), value) }
    }
}

impl<T: Atomic> Slot<T> {
    /// Reads the element atomically.
    pub fn load(&self) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_load::<T>(self.0.get()) }
    }

    /// Writes the element atomically.
    pub fn store(&self, value: T) {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_store(self.0.get(), value) }
    }

    /// Writes the element, and returns its old value.
    pub fn swap(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_swap(self.0.get(), value) }
    }

    /// Adds to the element, and returns its old value. Integers wrap.
    pub fn fetch_add(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_add(self.0.get(), value) }
    }

    /// Writes `new` if the element has the bits of `current`. Returns the old value, as `Ok` if it wrote.
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        if const { size_of::<T>() == 4 } {
            self.compare_exchange_as::<u32>(current, new)
        } else {
            self.compare_exchange_as::<u64>(current, new)
        }
    }

    /// `Bits` is the integer with the size of `T`. Floats are compared as bits, so that a NaN can match.
    fn compare_exchange_as<Bits: Copy + PartialEq>(&self, current: T, new: T) -> Result<T, T> {
        // SAFETY: the pointer is a slot's, and the two types are numbers of the same size and alignment.
        unsafe {
            let (place, expected) = (self.0.get() as *mut Bits, transmute::<T, Bits>(current));
            let found =
                primitives::atomic_compare_exchange(place, expected, transmute::<T, Bits>(new));
            let old = transmute::<Bits, T>(found);
            if found == expected { Ok(old) } else { Err(old) }
        }
    }
}

impl<T: AtomicInteger> Slot<T> {
    /// Lowers the element to at most `value`, and returns its old value.
    pub fn fetch_min(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_min(self.0.get(), value) }
    }

    /// Raises the element to at least `value`, and returns its old value.
    pub fn fetch_max(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_max(self.0.get(), value) }
    }

    /// Applies `& value` to the element, and returns its old value.
    pub fn fetch_and(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_and(self.0.get(), value) }
    }

    /// Applies `| value` to the element, and returns its old value.
    pub fn fetch_or(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_or(self.0.get(), value) }
    }

    /// Applies `^ value` to the element, and returns its old value.
    pub fn fetch_xor(&self, value: T) -> T {
        // SAFETY: the pointer is a slot's, and `T` has 32 or 64 bits.
        unsafe { primitives::atomic_xor(self.0.get(), value) }
    }
}
