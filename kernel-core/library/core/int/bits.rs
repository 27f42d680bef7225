//! Counting, shifting and reordering bits.

use crate::intrinsics::{self, unchecked_shl, unchecked_shr};

#[each((T, Unsigned) in [
    (i8, u8), (i16, u16), (i32, u32), (i64, u64), (i128, u128), (isize, usize),
    (u8, u8), (u16, u16), (u32, u32), (u64, u64), (u128, u128), (usize, usize)
])]
impl T {
    pub fn count_ones(self) -> u32 {
        intrinsics::count_ones(self)
    }
    pub fn count_zeros(self) -> u32 {
        intrinsics::count_ones(!self)
    }
    pub fn leading_zeros(self) -> u32 {
        intrinsics::leading_zeros(self)
    }
    pub fn trailing_zeros(self) -> u32 {
        intrinsics::trailing_zeros(self)
    }
    pub fn leading_ones(self) -> u32 {
        intrinsics::leading_zeros(!self)
    }
    pub fn trailing_ones(self) -> u32 {
        intrinsics::trailing_zeros(!self)
    }
    pub fn swap_bytes(self) -> T {
        intrinsics::swap_bytes(self)
    }
    pub fn reverse_bits(self) -> T {
        intrinsics::reverse_bits(self)
    }
    pub fn from_be(value: T) -> T {
        value.swap_bytes()
    }
    pub fn from_le(value: T) -> T {
        value
    }
    pub fn to_be(self) -> T {
        self.swap_bytes()
    }
    pub fn to_le(self) -> T {
        self
    }

    pub fn rotate_left(self, by: u32) -> T {
        self.wrapping_shl(by) | (self as Unsigned).wrapping_shr(by.wrapping_neg()) as T
    }
    pub fn rotate_right(self, by: u32) -> T {
        (self as Unsigned).wrapping_shr(by) as T | self.wrapping_shl(by.wrapping_neg())
    }

    pub fn wrapping_shl(self, by: u32) -> T {
        unchecked_shl(self, by & intrinsics::wrapping_sub(Self::BITS, 1))
    }
    pub fn wrapping_shr(self, by: u32) -> T {
        unchecked_shr(self, by & intrinsics::wrapping_sub(Self::BITS, 1))
    }
    pub fn overflowing_shl(self, by: u32) -> (T, bool) {
        (self.wrapping_shl(by), by >= Self::BITS)
    }
    pub fn overflowing_shr(self, by: u32) -> (T, bool) {
        (self.wrapping_shr(by), by >= Self::BITS)
    }
    pub fn checked_shl(self, by: u32) -> Option<T> {
        if by < Self::BITS {
            Some(unchecked_shl(self, by))
        } else {
            None
        }
    }
    pub fn checked_shr(self, by: u32) -> Option<T> {
        if by < Self::BITS {
            Some(unchecked_shr(self, by))
        } else {
            None
        }
    }
    pub fn strict_shl(self, by: u32) -> T {
        assert!(by < Self::BITS, "attempt to shift left with overflow");
        unchecked_shl(self, by)
    }
    pub fn strict_shr(self, by: u32) -> T {
        assert!(by < Self::BITS, "attempt to shift right with overflow");
        unchecked_shr(self, by)
    }
    pub fn unbounded_shl(self, by: u32) -> T {
        if by < Self::BITS {
            unchecked_shl(self, by)
        } else {
            0
        }
    }
    pub fn unbounded_shr(self, by: u32) -> T {
        if by < Self::BITS {
            unchecked_shr(self, by)
        } else if self < 0 {
            !0
        } else {
            0
        }
    }
    pub unsafe fn unchecked_shl(self, by: u32) -> T {
        unchecked_shl(self, by)
    }
    pub unsafe fn unchecked_shr(self, by: u32) -> T {
        unchecked_shr(self, by)
    }
}

#[each((T, Bytes) in [
    (i8, [u8; 1]), (i16, [u8; 2]), (i32, [u8; 4]), (i64, [u8; 8]), (i128, [u8; 16]), (isize, [u8; 8]),
    (u8, [u8; 1]), (u16, [u8; 2]), (u32, [u8; 4]), (u64, [u8; 8]), (u128, [u8; 16]), (usize, [u8; 8])
])]
impl T {
    pub fn to_ne_bytes(self) -> Bytes {
        intrinsics::transmute::<T, Bytes>(self)
    }
    pub fn to_le_bytes(self) -> Bytes {
        self.to_ne_bytes()
    }
    pub fn to_be_bytes(self) -> Bytes {
        self.swap_bytes().to_ne_bytes()
    }
    pub fn from_ne_bytes(bytes: Bytes) -> T {
        intrinsics::transmute::<Bytes, T>(bytes)
    }
    pub fn from_le_bytes(bytes: Bytes) -> T {
        Self::from_ne_bytes(bytes)
    }
    pub fn from_be_bytes(bytes: Bytes) -> T {
        Self::from_ne_bytes(bytes).swap_bytes()
    }
}
