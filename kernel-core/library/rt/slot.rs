//! Elements that several threads can reach.

use core::cell::UnsafeCell;
use core::intrinsics::{self, transmute};

use crate::bytemuck::Pod;
use crate::number::Word;

#[repr(transparent)]
pub struct Slot<T>(UnsafeCell<T>);

#[intrinsic]
pub fn shared<T, const N: usize>() -> &'static [Slot<T>; N];

#[intrinsic]
pub fn dynamic_shared<T>() -> &'static [Slot<T>];

pub trait Atomic: Pod + Word {}

pub trait AtomicInteger: Atomic {}

#[each(T in [u32, i32, u64, i64, usize, isize, f32, f64])]
impl Atomic for T {}

#[each(T in [u32, i32, u64, i64, usize, isize])]
impl AtomicInteger for T {}

impl<T: Copy> Slot<T> {
    pub fn get(&self) -> T {
        intrinsics::racy_read::<T>(self.0.get())
    }
    pub fn set(&self, value: T) {
        intrinsics::racy_write(self.0.get(), value)
    }
}

impl<T: Atomic> Slot<T> {
    pub fn load(&self) -> T {
        intrinsics::atomic_load::<T>(self.0.get())
    }
    pub fn store(&self, value: T) {
        intrinsics::atomic_store(self.0.get(), value)
    }
    pub fn swap(&self, value: T) -> T {
        intrinsics::atomic_swap(self.0.get(), value)
    }
    pub fn fetch_add(&self, value: T) -> T {
        intrinsics::atomic_add(self.0.get(), value)
    }

    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let expected = transmute::<T, T::Bits>(current);
        let found = intrinsics::atomic_compare_exchange(
            self.0.get() as *mut T::Bits,
            expected,
            transmute::<T, T::Bits>(new),
        );
        let old = transmute::<T::Bits, T>(found);
        if found == expected { Ok(old) } else { Err(old) }
    }
}

impl<T: AtomicInteger> Slot<T> {
    pub fn fetch_min(&self, value: T) -> T {
        intrinsics::atomic_min(self.0.get(), value)
    }
    pub fn fetch_max(&self, value: T) -> T {
        intrinsics::atomic_max(self.0.get(), value)
    }
    pub fn fetch_and(&self, value: T) -> T {
        intrinsics::atomic_and(self.0.get(), value)
    }
    pub fn fetch_or(&self, value: T) -> T {
        intrinsics::atomic_or(self.0.get(), value)
    }
    pub fn fetch_xor(&self, value: T) -> T {
        intrinsics::atomic_xor(self.0.get(), value)
    }
}
