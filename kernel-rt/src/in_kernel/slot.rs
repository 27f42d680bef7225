//! An element that several threads can reach.

use std::cell::Cell;

use bytemuck::Pod;

use super::context;
use super::number::{Integer, Number};

/// An element of a buffer, or of shared memory, that several threads can read and write.
///
/// A race between `get` and `set` gives an unspecified number, never memory unsafety. The other
/// methods are relaxed atomic operations, which `fence` orders.
#[repr(transparent)]
pub struct Slot<T>(Cell<T>);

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
        self.0.get()
    }

    /// Writes the element. Writes between two barriers may be merged.
    pub fn set(&self, value: T) {
        self.0.set(value);
    }

    fn update(&self, change: impl FnOnce(T) -> T) -> T {
        context::poll();
        self.0.replace(change(self.get()))
    }
}

impl<T: Atomic> Slot<T> {
    /// Reads the element atomically.
    pub fn load(&self) -> T {
        context::poll();
        self.get()
    }

    /// Writes the element atomically.
    pub fn store(&self, value: T) {
        self.set(value);
    }

    /// Writes the element, and gives what it held.
    pub fn swap(&self, value: T) -> T {
        self.update(|_| value)
    }

    /// Adds to the element, and gives what it held. Integers wrap.
    pub fn fetch_add(&self, value: T) -> T {
        self.update(|old| T::__sum(old, value))
    }

    /// Writes `new` if the element has the bits of `current`. Gives what it held, as `Ok` if it wrote.
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let old = self.load();
        if bytemuck::bytes_of(&old) != bytemuck::bytes_of(&current) {
            return Err(old);
        }
        Ok(self.0.replace(new))
    }
}

impl<T: AtomicInteger> Slot<T> {
    /// Lowers the element to at most `value`, and gives what it held.
    pub fn fetch_min(&self, value: T) -> T {
        self.update(|old| T::__min(old, value))
    }

    /// Raises the element to at least `value`, and gives what it held.
    pub fn fetch_max(&self, value: T) -> T {
        self.update(|old| T::__max(old, value))
    }

    /// Clears the bits of the element that `value` lacks, and gives what it held.
    pub fn fetch_and(&self, value: T) -> T {
        self.update(|old| T::__and(old, value))
    }

    /// Sets the bits of the element that `value` has, and gives what it held.
    pub fn fetch_or(&self, value: T) -> T {
        self.update(|old| T::__or(old, value))
    }

    /// Flips the bits of the element that `value` has, and gives what it held.
    pub fn fetch_xor(&self, value: T) -> T {
        self.update(|old| T::__xor(old, value))
    }
}
