//! Operators on numbers and `bool`. The instructions are built in; this exact set of impls drives inference.

use super::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

/// `T op R` by value and by reference, for each `T` and `R` that the attributes bind.
macro_rules! binary {
    ($each:tt $R:ident: $($Op:ident $op:ident $Assign:ident $assign:ident $sign:tt,)*) => {
        $(binary!(@one $each $R $Op $op $Assign $assign $sign);)*
    };
    (@one {$($each:tt)*} $R:ident $Op:ident $op:ident $Assign:ident $assign:ident $sign:tt) => {
        $($each)*
        impl $Op<$R> for T {
            type Output = T;
            fn $op(self, rhs: $R) -> T { self $sign rhs }
        }
        $($each)*
        impl $Op<&$R> for T {
            type Output = T;
            fn $op(self, rhs: &$R) -> T { self $sign *rhs }
        }
        $($each)*
        impl $Op<$R> for &T {
            type Output = T;
            fn $op(self, rhs: $R) -> T { *self $sign rhs }
        }
        $($each)*
        impl $Op<&$R> for &T {
            type Output = T;
            fn $op(self, rhs: &$R) -> T { *self $sign *rhs }
        }
        $($each)*
        impl $Assign<$R> for T {
            fn $assign(&mut self, rhs: $R) { *self = *self $sign rhs; }
        }
        $($each)*
        impl $Assign<&$R> for T {
            fn $assign(&mut self, rhs: &$R) { *self = *self $sign *rhs; }
        }
    };
}

binary! {
    { #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64])] }
    T:
    Add add AddAssign add_assign +,
    Sub sub SubAssign sub_assign -,
    Mul mul MulAssign mul_assign *,
    Div div DivAssign div_assign /,
    Rem rem RemAssign rem_assign %,
}

binary! {
    { #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool])] }
    T:
    BitAnd bitand BitAndAssign bitand_assign &,
    BitOr bitor BitOrAssign bitor_assign |,
    BitXor bitxor BitXorAssign bitxor_assign ^,
}

binary! {
    {
        #[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
        #[each(R in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
    }
    R:
    Shl shl ShlAssign shl_assign <<,
    Shr shr ShrAssign shr_assign >>,
}

#[each(T in [i8, i16, i32, i64, i128, isize, f32, f64])]
impl Neg for T {
    type Output = T;
    fn neg(self) -> T {
        -self
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, f32, f64])]
impl Neg for &T {
    type Output = T;
    fn neg(self) -> T {
        -*self
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool])]
impl Not for T {
    type Output = T;
    fn not(self) -> T {
        !self
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool])]
impl Not for &T {
    type Output = T;
    fn not(self) -> T {
        !*self
    }
}
