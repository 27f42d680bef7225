//! The intrinsics that take no vector.

pub use crate::intrinsics::{fence as _mm_lfence, fence as _mm_mfence, fence as _mm_sfence};
pub fn _mm_pause() {}
pub fn _mm_prefetch<const HINT: i32>(_: *const i8) {}
pub unsafe fn _mm_clflush(_: *const u8) {}

// Counting.
pub fn _popcnt32(a: i32) -> i32 { a.count_ones() as i32 }
pub fn _popcnt64(a: i64) -> i32 { a.count_ones() as i32 }
pub fn _lzcnt_u32(a: u32) -> u32 { a.leading_zeros() }
pub fn _lzcnt_u64(a: u64) -> u64 { a.leading_zeros() as u64 }
pub fn _tzcnt_u16(a: u16) -> u16 { a.trailing_zeros() as u16 }
pub fn _tzcnt_u32(a: u32) -> u32 { a.trailing_zeros() }
pub fn _tzcnt_u64(a: u64) -> u64 { a.trailing_zeros() as u64 }
pub fn _mm_tzcnt_32(a: u32) -> i32 { a.trailing_zeros() as i32 }
pub fn _mm_tzcnt_64(a: u64) -> i64 { a.trailing_zeros() as i64 }

// Bit fields. Only the low byte of a position or a length counts.
pub fn _bswap(a: i32) -> i32 { a.swap_bytes() }
pub fn _bswap64(a: i64) -> i64 { a.swap_bytes() }
pub fn _andn_u32(a: u32, b: u32) -> u32 { !a & b }
pub fn _andn_u64(a: u64, b: u64) -> u64 { !a & b }
pub fn _blsi_u32(a: u32) -> u32 { a & (0 - a) }
pub fn _blsi_u64(a: u64) -> u64 { a & (0 - a) }
pub fn _blsmsk_u32(a: u32) -> u32 { a ^ (a - 1) }
pub fn _blsmsk_u64(a: u64) -> u64 { a ^ (a - 1) }
pub fn _blsr_u32(a: u32) -> u32 { a & (a - 1) }
pub fn _blsr_u64(a: u64) -> u64 { a & (a - 1) }
pub fn _bzhi_u32(a: u32, len: u32) -> u32 { a & !u32::MAX.unbounded_shl(len & 0xff) }
pub fn _bzhi_u64(a: u64, len: u32) -> u64 { a & !u64::MAX.unbounded_shl(len & 0xff) }
pub fn _bextr_u32(a: u32, start: u32, len: u32) -> u32 { _bzhi_u32(a.unbounded_shr(start & 0xff), len) }
pub fn _bextr_u64(a: u64, start: u32, len: u32) -> u64 { _bzhi_u64(a.unbounded_shr(start & 0xff), len) }
pub fn _bextr2_u32(a: u32, control: u32) -> u32 { _bextr_u32(a, control, control >> 8) }
pub fn _bextr2_u64(a: u64, control: u64) -> u64 { _bextr_u64(a, control as u32, control as u32 >> 8) }
pub fn _pdep_u32(a: u32, mask: u32) -> u32 { _pdep_u64(a as u64, mask as u64) as u32 }
pub fn _pext_u32(a: u32, mask: u32) -> u32 { _pext_u64(a as u64, mask as u64) as u32 }
pub fn _pdep_u64(mut a: u64, mut mask: u64) -> u64 {
    let mut spread = 0;
    while mask != 0 {
        spread |= _blsi_u64(mask) * (a & 1);
        (a, mask) = (a >> 1, _blsr_u64(mask));
    }
    spread
}
pub fn _pext_u64(a: u64, mut mask: u64) -> u64 {
    let (mut packed, mut at) = (0, 0u32);
    while mask != 0 {
        packed |= ((a & _blsi_u64(mask) != 0) as u64) << at;
        (at, mask) = (at + 1, _blsr_u64(mask));
    }
    packed
}

// Long arithmetic.
fn split<T, C>((part, other): (T, C), out: &mut T) -> C {
    *out = part;
    other
}
pub fn _addcarry_u32(carry: u8, a: u32, b: u32, out: &mut u32) -> u8 { split(a.carrying_add(b, carry != 0), out) as u8 }
pub fn _addcarry_u64(carry: u8, a: u64, b: u64, out: &mut u64) -> u8 { split(a.carrying_add(b, carry != 0), out) as u8 }
pub fn _subborrow_u32(borrow: u8, a: u32, b: u32, out: &mut u32) -> u8 { split(a.borrowing_sub(b, borrow != 0), out) as u8 }
pub fn _subborrow_u64(borrow: u8, a: u64, b: u64, out: &mut u64) -> u8 { split(a.borrowing_sub(b, borrow != 0), out) as u8 }
pub fn _mulx_u32(a: u32, b: u32, high: &mut u32) -> u32 { split((a.carrying_mul(b, 0).1, a * b), high) }
pub fn _mulx_u64(a: u64, b: u64, high: &mut u64) -> u64 { split((a.carrying_mul(b, 0).1, a * b), high) }
pub use self::{_addcarry_u32 as _addcarryx_u32, _addcarry_u64 as _addcarryx_u64};

/// CRC-32C of the low `bits` of `data`.
fn crc(crc: u32, data: u32, bits: u32) -> u32 { (0..bits).fold(crc ^ data, |crc, _| crc >> 1 ^ (crc & 1) * 0x82f6_3b78) }
pub fn _mm_crc32_u8(state: u32, data: u8) -> u32 { crc(state, data as u32, 8) }
pub fn _mm_crc32_u16(state: u32, data: u16) -> u32 { crc(state, data as u32, 16) }
pub fn _mm_crc32_u32(state: u32, data: u32) -> u32 { crc(state, data, 32) }
pub fn _mm_crc32_u64(state: u64, data: u64) -> u64 { crc(crc(state as u32, data as u32, 32), (data >> 32) as u32, 32) as u64 }
