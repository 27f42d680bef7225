//! The integer operations that the wrappers need. One generic impl over this trait replaces twelve of std's.

macro_rules! operations {
    ($($name:ident($a:ident, $b:ident) = $value:expr;)*) => {
        pub trait Integer: Copy + Ord {
            const ZERO: Self;
            const ONE: Self;
            fn inverted(a: Self) -> Self;
            fn shifted_left(a: Self, by: usize) -> Self;
            fn shifted_right(a: Self, by: usize) -> Self;
            $(fn $name(a: Self, b: Self) -> Self;)*
        }

        #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
        impl Integer for T {
            const ZERO: T = 0;
            const ONE: T = 1;
            fn inverted(a: T) -> T { !a }
            fn shifted_left(a: T, by: usize) -> T { a.wrapping_shl(by as u32) }
            fn shifted_right(a: T, by: usize) -> T { a.wrapping_shr(by as u32) }
            $(fn $name($a: T, $b: T) -> T { $value })*
        }
    };
}

#[wanted_by(Integer)]
operations! {
    wrapped_sum(a, b) = a.wrapping_add(b);
    wrapped_difference(a, b) = a.wrapping_sub(b);
    wrapped_product(a, b) = a.wrapping_mul(b);
    wrapped_quotient(a, b) = a.wrapping_div(b);
    wrapped_remainder(a, b) = a.wrapping_rem(b);
    saturated_sum(a, b) = a.saturating_add(b);
    saturated_difference(a, b) = a.saturating_sub(b);
    saturated_product(a, b) = a.saturating_mul(b);
    saturated_quotient(a, b) = a.saturating_div(b);
    remainder(a, b) = a % b;
    and(a, b) = a & b;
    or(a, b) = a | b;
    xor(a, b) = a ^ b;
}
