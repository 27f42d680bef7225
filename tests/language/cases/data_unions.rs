//! Unions, `transmute` and `MaybeUninit`.

use core::mem::{MaybeUninit, transmute};

#[repr(C)]
#[derive(Clone, Copy)]
union Word {
    whole: u64,
    halves: [u32; 2],
    bytes: [u8; 8],
}

pub fn case(x: u64) -> u64 {
    let mut word = Word { whole: x };
    let mut slots = [const { MaybeUninit::<u16>::uninit() }; 4];
    for (i, slot) in slots.iter_mut().enumerate() {
        slot.write((x >> (i * 5)) as u16);
    }
    // SAFETY: every field covers the whole union, any bits are valid, and all elements are written.
    unsafe {
        word.bytes[(x % 8) as usize] ^= 0x5a;
        word.halves.swap(0, 1);
        let low = match word {
            Word { halves: [0, n] } => n,
            Word { bytes: [b, ..] } => b as u32,
        };
        let packed = transmute::<[MaybeUninit<u16>; 4], u64>(slots);
        word.whole ^ packed.rotate_left(7) ^ low as u64 ^ slots[2].assume_init() as u64
    }
}
