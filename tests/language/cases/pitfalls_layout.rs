//! Sizes that depend on rustc's reordering of fields and on its use of niches.
use core::cell::Cell;
use core::cmp::Ordering;
use core::convert::Infallible;
use core::num::NonZeroU32;

#[allow(dead_code)]
enum Shape {
    Dot,
    Flag(bool, u16),
    Letter(char, u32),
}

#[allow(dead_code)]
#[repr(C, u8)]
enum Fixed {
    Small(u8),
    Large(u64),
}

macro_rules! sizes {
    ($($ty:ty),*) => { [$((size_of::<$ty>(), align_of::<$ty>())),*] };
}

pub fn case(x: u64) -> u64 {
    let all = sizes!(
        (u8, u32, u8),
        (u16, u8, u64, u8),
        Option<&u8>,
        Option<Option<bool>>,
        Option<Cell<bool>>,
        Option<Ordering>,
        Option<NonZeroU32>,
        Option<(u32, char)>,
        Result<u16, Infallible>,
        Result<u32, (u8, bool)>,
        Option<Option<Shape>>,
        Option<Fixed>,
        Option<u128>,
        Option<&[u8]>
    );
    let (size, align) = all[x as usize % all.len()];
    x << 16 ^ (size << 8 ^ align) as u64
}
