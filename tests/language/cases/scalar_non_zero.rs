//! `NonZero` integers, their niche, and `Saturating`.

use core::num::{NonZero, NonZeroU32, Saturating};

const SEVEN: NonZeroU32 = NonZeroU32::new(7).unwrap();

pub fn case(x: u64) -> u64 {
    let divisor = NonZero::new((x >> 3) as u32 % 11);
    let quotient = x as u32 / divisor.unwrap_or(SEVEN);
    let zeros = NonZero::<u64>::new(x).map_or(77, NonZero::<u64>::trailing_zeros);
    let mut level = Saturating(x as i8);
    level *= Saturating(3);
    level -= Saturating(40);
    let size = size_of::<Option<NonZeroU32>>() as u64;
    let rest = x as u32 % SEVEN + divisor.map_or(0, |d| d.get());
    u64::from(quotient) << 32
        ^ u64::from(zeros) << 24
        ^ (level.0 as u8 as u64) << 12
        ^ size << 8
        ^ rest as u64
}
