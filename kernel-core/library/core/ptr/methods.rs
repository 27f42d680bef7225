//! The methods and comparisons of `*const T` and `*mut T`.

use crate::cmp::Ordering;
use crate::hash::{Hash, Hasher};
use crate::{intrinsics, ptr};

macro_rules! pointer {
    ($kind:tt) => {
        impl<T: ?Sized> *$kind T {
            pub fn addr(self) -> usize { self as *const u8 as usize }
            pub fn expose_provenance(self) -> usize { self.addr() }
            pub fn is_null(self) -> bool { self.addr() == 0 }
            pub fn cast<U>(self) -> *$kind U { self as *$kind U }
            pub unsafe fn as_ref<'a>(self) -> Option<&'a T> { if self.is_null() { None } else { Some(&*self) } }
            pub unsafe fn as_ref_unchecked<'a>(self) -> &'a T { &*self }

            /// Moves the address, which is the first word of a wide pointer too.
            pub fn wrapping_byte_offset(self, count: isize) -> Self {
                let mut moved = self;
                let address = intrinsics::wrapping_offset(self as *const u8, count);
                intrinsics::write(&mut moved as *mut Self as *mut *mut u8, address);
                moved
            }
            pub fn wrapping_byte_add(self, count: usize) -> Self { self.wrapping_byte_offset(count as isize) }
            pub fn wrapping_byte_sub(self, count: usize) -> Self { self.wrapping_byte_add(count.wrapping_neg()) }
            pub unsafe fn byte_offset(self, count: isize) -> Self { self.wrapping_byte_offset(count) }
            pub unsafe fn byte_add(self, count: usize) -> Self { self.wrapping_byte_add(count) }
            pub unsafe fn byte_sub(self, count: usize) -> Self { self.wrapping_byte_sub(count) }
            pub fn with_addr(self, address: usize) -> Self { self.wrapping_byte_add(address.wrapping_sub(self.addr())) }
            pub fn map_addr(self, f: impl FnOnce(usize) -> usize) -> Self { self.with_addr(f(self.addr())) }
            pub unsafe fn byte_offset_from<U: ?Sized>(self, origin: *const U) -> isize {
                self.addr().wrapping_sub(origin.addr()) as isize
            }
            pub unsafe fn byte_offset_from_unsigned<U: ?Sized>(self, origin: *$kind U) -> usize {
                self.addr().wrapping_sub(origin.addr())
            }
        }

        impl<T> *$kind T {
            // `intrinsics::offset` would promise a result that is not null, but null may be offset by zero.
            pub unsafe fn offset(self, count: isize) -> Self { self.wrapping_offset(count) }
            pub unsafe fn add(self, count: usize) -> Self { intrinsics::offset::<T>(self, count as isize) }
            pub unsafe fn sub(self, count: usize) -> Self { self.add(count.wrapping_neg()) }
            pub fn wrapping_offset(self, count: isize) -> Self { intrinsics::wrapping_offset::<T>(self, count) }
            pub fn wrapping_add(self, count: usize) -> Self { self.wrapping_offset(count as isize) }
            pub fn wrapping_sub(self, count: usize) -> Self { self.wrapping_add(count.wrapping_neg()) }
            pub unsafe fn offset_from(self, origin: *const T) -> isize {
                assert!(
                    size_of::<T>() != 0,
                    "assertion failed: 0 < pointee_size && pointee_size <= isize::MAX as usize"
                );
                intrinsics::unchecked_div(self.byte_offset_from(origin), size_of::<T>() as isize)
            }
            pub unsafe fn offset_from_unsigned(self, origin: *const T) -> usize { self.offset_from(origin) as usize }
            pub fn is_aligned(self) -> bool { self.addr() % align_of::<T>() == 0 }
            pub unsafe fn read(self) -> T { intrinsics::read::<T>(self) }
            pub unsafe fn read_unaligned(self) -> T { intrinsics::read_unaligned::<T>(self) }
            pub unsafe fn read_volatile(self) -> T { ptr::read_volatile::<T>(self) }
            pub unsafe fn copy_to(self, to: *mut T, count: usize) { intrinsics::copy::<T>(self, to, count) }
            pub unsafe fn copy_to_nonoverlapping(self, to: *mut T, count: usize) { self.copy_to(to, count) }
            pub fn align_offset(self, align: usize) -> usize { align_offset(self.addr(), size_of::<T>(), align) }
        }

        impl<T> *$kind [T] {
            pub fn len(self) -> usize { intrinsics::slice_len::<T>(self) }
            pub fn is_empty(self) -> bool { self.len() == 0 }
        }

        impl<T: ?Sized> PartialEq for *$kind T {
            fn eq(&self, other: &Self) -> bool { ptr::eq::<T>(*self, *other) }
        }
        impl<T: ?Sized> Eq for *$kind T {}
        impl<T: ?Sized> PartialOrd for *$kind T {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> { Some(order::<T>(*self, *other)) }
        }
        impl<T: ?Sized> Ord for *$kind T {
            fn cmp(&self, other: &Self) -> Ordering { order::<T>(*self, *other) }
        }
        impl<T: ?Sized> Hash for *$kind T {
            fn hash<H: Hasher>(&self, state: &mut H) { ptr::hash::<T, H>(*self, state) }
        }
        impl<T> Default for *$kind T {
            fn default() -> Self { ptr::null_mut::<T>() }
        }
    };
}

#[wanted_by(pointer)]
pointer!(const);
#[wanted_by(pointer)]
pointer!(mut);

/// The least `n` for which `address + n * stride` is a multiple of `align`, or else `usize::MAX`.
#[no_overflow_checks]
fn align_offset(address: usize, stride: usize, align: usize) -> usize {
    assert!(
        align.is_power_of_two(),
        "align_offset: align is not a power-of-two"
    );
    let gap = address.wrapping_neg() & (align - 1);
    let twos = stride.trailing_zeros();
    if gap == 0 {
        return 0;
    } else if gap.trailing_zeros() < twos {
        return usize::MAX;
    }
    // An odd number is its own inverse modulo 8, and each Newton step doubles the number of correct bits.
    let odd = stride >> twos;
    let mut inverse = odd;
    for _ in 0..5 {
        inverse *= 2 - odd * inverse;
    }
    (gap >> twos) * inverse & ((align >> twos) - 1)
}

fn order<T: ?Sized>(a: *const T, b: *const T) -> Ordering {
    a.addr()
        .cmp(&b.addr())
        .then(ptr::length(a).cmp(&ptr::length(b)))
}

impl<T: ?Sized> *const T {
    pub fn cast_mut(self) -> *mut T {
        self as *mut T
    }
}

impl<T> *const [T] {
    pub fn as_array<const N: usize>(self) -> Option<*const [T; N]> {
        if self.len() == N {
            Some(self as *const [T; N])
        } else {
            None
        }
    }
}

impl<T> *mut [T] {
    pub fn as_mut_array<const N: usize>(self) -> Option<*mut [T; N]> {
        if self.len() == N {
            Some(self as *mut [T; N])
        } else {
            None
        }
    }
}

impl<T: ?Sized> *mut T {
    pub fn cast_const(self) -> *const T {
        self
    }
    pub unsafe fn as_mut<'a>(self) -> Option<&'a mut T> {
        if self.is_null() {
            None
        } else {
            Some(&mut *self)
        }
    }
    pub unsafe fn as_mut_unchecked<'a>(self) -> &'a mut T {
        &mut *self
    }
    pub unsafe fn drop_in_place(self) {
        intrinsics::drop_in_place(self)
    }
}

impl<T> *mut T {
    pub unsafe fn write(self, value: T) {
        intrinsics::write(self, value)
    }
    pub unsafe fn write_unaligned(self, value: T) {
        intrinsics::write_unaligned(self, value)
    }
    pub unsafe fn write_volatile(self, value: T) {
        ptr::write_volatile(self, value)
    }
    pub unsafe fn write_bytes(self, byte: u8, count: usize) {
        ptr::write_bytes(self, byte, count)
    }
    pub unsafe fn copy_from(self, from: *const T, count: usize) {
        intrinsics::copy(from, self, count)
    }
    pub unsafe fn copy_from_nonoverlapping(self, from: *const T, count: usize) {
        intrinsics::copy(from, self, count)
    }
    pub unsafe fn replace(self, value: T) -> T {
        ptr::replace(self, value)
    }
    pub unsafe fn swap(self, other: *mut T) {
        ptr::swap(self, other)
    }
}
