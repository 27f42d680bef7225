//! Widths and extreme values, as literals so that naming one costs no evaluation.

macro_rules! limits {
    ($($T:ident $bits:literal [$($min:tt)*] $max:literal,)*) => {
        $(impl $T {
            pub const BITS: u32 = $bits;
            pub const MIN: $T = $($min)*;
            pub const MAX: $T = $max;
        })*

        /// `std::u8::MAX` and its like.
        pub mod modules {
            $(pub mod $T {
                pub const MIN: $T = $($min)*;
                pub const MAX: $T = $max;
            })*
        }
    };
}

limits! {
    u8 8 [0] 0xff,
    u16 16 [0] 0xffff,
    u32 32 [0] 0xffff_ffff,
    u64 64 [0] 0xffff_ffff_ffff_ffff,
    usize 64 [0] 0xffff_ffff_ffff_ffff,
    u128 128 [0] 0xffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff,
    i8 8 [!0x7f] 0x7f,
    i16 16 [!0x7fff] 0x7fff,
    i32 32 [!0x7fff_ffff] 0x7fff_ffff,
    i64 64 [!0x7fff_ffff_ffff_ffff] 0x7fff_ffff_ffff_ffff,
    isize 64 [!0x7fff_ffff_ffff_ffff] 0x7fff_ffff_ffff_ffff,
    i128 128 [!0x7fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff] 0x7fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff,
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl T {
    pub fn min_value() -> T {
        Self::MIN
    }
    pub fn max_value() -> T {
        Self::MAX
    }
}
