//! Atomics, in any memory that a thread can reach.

mod access;

use crate::cell::UnsafeCell;
use crate::intrinsics::{self, transmute};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Relaxed,
    Release,
    Acquire,
    AcqRel,
    SeqCst,
}

#[inline(always)]
pub fn fence(order: Ordering) {
    compiler_fence(order);
    intrinsics::fence()
}

/// It orders a thread only with its own signal handlers, and a device has none.
#[inline(always)]
pub fn compiler_fence(order: Ordering) {
    assert!(
        !matches!(order, Ordering::Relaxed),
        "there is no such thing as a relaxed fence"
    );
}

pub fn spin_loop_hint() {}

pub const ATOMIC_BOOL_INIT: AtomicBool = AtomicBool::new(false);
pub const ATOMIC_ISIZE_INIT: AtomicIsize = AtomicIsize::new(0);
pub const ATOMIC_USIZE_INIT: AtomicUsize = AtomicUsize::new(0);

/// Defines read-modify-write methods. Each has an intrinsic, and a plain function for stack memory.
macro_rules! updates {
    ($Operand:ty => $Value:ty: $($method:ident $atomic:ident $plain:expr,)*) => {$(
        #[inline(always)]
        pub fn $method(&self, operand: $Operand, order: Ordering) -> $Value {
            transmute(access::update(self.bits(), transmute(operand), order, intrinsics::$atomic, $plain))
        }
    )*};
}

/// Defines an atomic `$Value`. It is updated as the integer `$Bits`, and bitwise with a `$Mask`.
macro_rules! atomic {
    ($Atomic:ident $(<$T:ident>)?, $Value:ty, $Bits:ty, $Mask:ty) => {
        #[repr(C)]
        pub struct $Atomic $(<$T>)? (UnsafeCell<$Value>);

        unsafe impl $(<$T>)? Send for $Atomic $(<$T>)? {}
        unsafe impl $(<$T>)? Sync for $Atomic $(<$T>)? {}

        impl $(<$T>)? Default for $Atomic $(<$T>)? {
            fn default() -> Self { intrinsics::zeroed() }
        }
        impl $(<$T>)? crate::fmt::Debug for $Atomic $(<$T>)? {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                crate::fmt::Debug::fmt(&self.load(Ordering::Relaxed), f)
            }
        }
        impl $(<$T>)? From<$Value> for $Atomic $(<$T>)? {
            fn from(value: $Value) -> Self { Self::new(value) }
        }

        impl $(<$T>)? $Atomic $(<$T>)? {
            pub fn new(value: $Value) -> Self { $Atomic(UnsafeCell::new(value)) }
            pub unsafe fn from_ptr<'a>(place: *mut $Value) -> &'a Self { &*(place as *const Self) }
            pub fn as_ptr(&self) -> *mut $Value { self.0.get() }
            pub fn get_mut(&mut self) -> &mut $Value { self.0.get_mut() }
            pub fn into_inner(self) -> $Value { self.0.into_inner() }
            fn bits(&self) -> *mut $Bits { self.0.get() as *mut $Bits }

            #[inline(always)]
            pub fn load(&self, order: Ordering) -> $Value { transmute(access::load(self.bits(), order)) }
            #[inline(always)]
            pub fn store(&self, value: $Value, order: Ordering) { access::store(self.bits(), transmute(value), order) }

            updates! { $Value => $Value: swap atomic_swap |_, new| new, }
            updates! {
                $Mask => $Value:
                fetch_and atomic_and |a, b| a & b,
                fetch_or atomic_or |a, b| a | b,
                fetch_xor atomic_xor |a, b| a ^ b,
            }

            #[inline(always)]
            pub fn compare_exchange(&self, current: $Value, new: $Value, success: Ordering, failure: Ordering) -> Result<$Value, $Value> {
                let current: $Bits = transmute(current);
                let old = access::compare_exchange(self.bits(), current, transmute(new), success, failure);
                if old == current { Ok(transmute(old)) } else { Err(transmute(old)) }
            }
            #[inline(always)]
            pub fn compare_exchange_weak(&self, current: $Value, new: $Value, success: Ordering, failure: Ordering) -> Result<$Value, $Value> {
                self.compare_exchange(current, new, success, failure)
            }
            #[inline(always)]
            pub fn compare_and_swap(&self, current: $Value, new: $Value, order: Ordering) -> $Value {
                let (Ok(old) | Err(old)) = self.compare_exchange(current, new, order, access::of_read(order));
                old
            }

            #[inline(always)]
            pub fn try_update(&self, set: Ordering, fetch: Ordering, mut f: impl FnMut($Value) -> Option<$Value>) -> Result<$Value, $Value> {
                let mut old = self.load(fetch);
                loop {
                    let Some(new) = f(old) else { return Err(old) };
                    match self.compare_exchange(old, new, set, fetch) {
                        Ok(_) => return Ok(old),
                        Err(found) => old = found,
                    }
                }
            }
            #[inline(always)]
            pub fn fetch_update<F: FnMut($Value) -> Option<$Value>>(&self, set: Ordering, fetch: Ordering, f: F) -> Result<$Value, $Value> {
                self.try_update(set, fetch, f)
            }
            #[inline(always)]
            pub fn update(&self, set: Ordering, fetch: Ordering, mut f: impl FnMut($Value) -> $Value) -> $Value {
                self.try_update(set, fetch, |old| Some(f(old))).unwrap_unchecked()
            }
        }
    };
}

macro_rules! integer {
    ($Atomic:ident, $Int:ty) => {
        atomic!($Atomic, $Int, $Int, $Int);

        impl $Atomic {
            updates! {
                $Int => $Int:
                fetch_add atomic_add intrinsics::wrapping_add,
                fetch_min atomic_min intrinsics::min,
                fetch_max atomic_max intrinsics::max,
            }

            #[inline(always)]
            pub fn fetch_sub(&self, value: $Int, order: Ordering) -> $Int {
                self.fetch_add(value.wrapping_neg(), order)
            }
            #[inline(always)]
            pub fn fetch_nand(&self, mask: $Int, order: Ordering) -> $Int {
                self.update(order, Ordering::Relaxed, |old| !(old & mask))
            }
        }
    };
}

#[wanted_by(AtomicI8)]
integer!(AtomicI8, i8);
#[wanted_by(AtomicI16)]
integer!(AtomicI16, i16);
#[wanted_by(AtomicI32)]
integer!(AtomicI32, i32);
#[wanted_by(AtomicI64)]
integer!(AtomicI64, i64);
#[wanted_by(AtomicIsize)]
integer!(AtomicIsize, isize);
#[wanted_by(AtomicU8)]
integer!(AtomicU8, u8);
#[wanted_by(AtomicU16)]
integer!(AtomicU16, u16);
#[wanted_by(AtomicU32)]
integer!(AtomicU32, u32);
#[wanted_by(AtomicU64)]
integer!(AtomicU64, u64);
#[wanted_by(AtomicUsize)]
integer!(AtomicUsize, usize);
#[wanted_by(AtomicBool)]
atomic!(AtomicBool, bool, u8, bool);
#[wanted_by(AtomicPtr)]
atomic!(AtomicPtr<T>, *mut T, usize, usize);

impl AtomicBool {
    #[inline(always)]
    pub fn fetch_not(&self, order: Ordering) -> bool {
        self.fetch_xor(true, order)
    }
    #[inline(always)]
    pub fn fetch_nand(&self, value: bool, order: Ordering) -> bool {
        self.update(order, Ordering::Relaxed, |old| !(old & value))
    }
}

impl<T> AtomicPtr<T> {
    updates! { usize => *mut T: fetch_byte_add atomic_add intrinsics::wrapping_add, }

    #[inline(always)]
    pub fn fetch_byte_sub(&self, bytes: usize, order: Ordering) -> *mut T {
        self.fetch_byte_add(bytes.wrapping_neg(), order)
    }
    #[inline(always)]
    pub fn fetch_ptr_add(&self, count: usize, order: Ordering) -> *mut T {
        self.fetch_byte_add(count.wrapping_mul(size_of::<T>()), order)
    }
    #[inline(always)]
    pub fn fetch_ptr_sub(&self, count: usize, order: Ordering) -> *mut T {
        self.fetch_ptr_add(count.wrapping_neg(), order)
    }
}
