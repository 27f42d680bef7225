//! The formatting traits for the built-in types.
//!
//! Every kernel that calls `unwrap` makes the compiler read this file, so the long code is in others.

use super::{
    Binary, Debug, Display, Formatter, LowerExp, LowerHex, Octal, Pointer, Result, UpperExp,
    UpperHex, Write,
};
use crate::marker::PhantomData;

/// Types that are formatted as the `T` in them.
macro_rules! transparent {
    ($($Type:ty, |$outer:ident| $inner:expr, $($Format:ident)*;)*) => {$($(
        impl<T: $Format + ?Sized> $Format for $Type {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result { let $outer = self; T::fmt(&$inner, f) }
        }
    )*)*};
}

#[wanted_by(Debug)]
transparent! {
    &T, |it| **it, Debug;
    &mut T, |it| **it, Debug;
}

#[wanted_by(Display)]
transparent! {
    &T, |it| **it, Display;
    &mut T, |it| **it, Display;
    crate::cell::Ref<'_, T>, |it| **it, Display;
    crate::cell::RefMut<'_, T>, |it| **it, Display;
    crate::num::NonZero<T>, |it| it.0, Display;
    crate::num::Saturating<T>, |it| it.0, Display;
    crate::num::Wrapping<T>, |it| it.0, Display;
    crate::pin::Pin<T>, |it| it.__pointer, Display;
}

#[wanted_by(Binary, Octal, LowerHex, UpperHex, LowerExp, UpperExp)]
transparent! {
    &T, |it| **it, Binary Octal LowerHex UpperHex LowerExp UpperExp;
    &mut T, |it| **it, Binary Octal LowerHex UpperHex LowerExp UpperExp;
    crate::num::NonZero<T>, |it| it.0, Binary Octal LowerHex UpperHex LowerExp UpperExp;
    crate::num::Saturating<T>, |it| it.0, Binary Octal LowerHex UpperHex;
    crate::num::Wrapping<T>, |it| it.0, Binary Octal LowerHex UpperHex;
}

/// `Bits` is the unsigned type of the same width, and `Wide` is one of those that `integer` handles.
macro_rules! integers {
    ($($Format:ident |$f:ident, $value:ident| $body:expr;)*) => {$(
        #[each((T, Bits, Wide) in [
            (i8, u8, u64), (i16, u16, u64), (i32, u32, u64), (i64, u64, u64), (isize, u64, u64), (i128, u128, u128),
            (u8, u8, u64), (u16, u16, u64), (u32, u32, u64), (u64, u64, u64), (usize, u64, u64), (u128, u128, u128)
        ])]
        impl $Format for T {
            fn fmt(&self, $f: &mut Formatter<'_>) -> Result { let $value = *self; $body }
        }
    )*};
}

#[wanted_by(Display, Binary, Octal, LowerHex, UpperHex, LowerExp, UpperExp)]
integers! {
    Display |f, n| super::integer::positional::<Wide, 10>(f, n >= 0, n.abs_diff(0) as Wide, "", 0);
    Binary |f, n| super::integer::positional::<Wide, 2>(f, true, n as Bits as Wide, "0b", 0);
    Octal |f, n| super::integer::positional::<Wide, 8>(f, true, n as Bits as Wide, "0o", 0);
    LowerHex |f, n| super::integer::positional::<Wide, 16>(f, true, n as Bits as Wide, "0x", b'a');
    UpperHex |f, n| super::integer::positional::<Wide, 16>(f, true, n as Bits as Wide, "0x", b'A');
    LowerExp |f, n| super::integer::scientific(f, n >= 0, n.abs_diff(0) as Wide, b'e');
    UpperExp |f, n| super::integer::scientific(f, n >= 0, n.abs_diff(0) as Wide, b'E');
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Debug for T {
    #[inline(never)]
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if f.options.flags & super::formatter::DEBUG_LOWER_HEX != 0 {
            LowerHex::fmt(self, f)
        } else if f.options.flags & super::formatter::DEBUG_UPPER_HEX != 0 {
            UpperHex::fmt(self, f)
        } else {
            Display::fmt(self, f)
        }
    }
}

#[each(T in [f32, f64])]
impl Debug for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::float::Float::write_debug(*self, f)
    }
}

#[each(T in [f32, f64])]
impl Display for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::float::Float::write(*self, f, super::float::Notation::Positional(0))
    }
}

#[each(T in [f32, f64])]
impl LowerExp for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::float::Float::write(*self, f, super::float::Notation::Scientific(b'e'))
    }
}

#[each(T in [f32, f64])]
impl UpperExp for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::float::Float::write(*self, f, super::float::Notation::Scientific(b'E'))
    }
}

#[each(T in [bool, !])]
impl Debug for T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Display::fmt(self, f)
    }
}

impl Display for bool {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(if *self { "true" } else { "false" })
    }
}

impl Display for ! {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        *self
    }
}

impl Debug for char {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::formatter::debug_char(f, *self)
    }
}

impl Display for char {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match (f.width(), f.precision()) {
            (None, None) => f.write_char(*self),
            _ => f.pad(self.encode_utf8(&mut [0; 4])),
        }
    }
}

impl Debug for str {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        super::formatter::debug_str(f, self)
    }
}

impl Display for str {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(self)
    }
}

impl Debug for String {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

impl Display for String {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result;
}

impl<T: Debug> Debug for [T] {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_list().entries(self).finish()
    }
}

impl<T: Debug, const N: usize> Debug for [T; N] {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Debug::fmt(self.as_slice(), f)
    }
}

impl<T: ?Sized> Debug for PhantomData<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "PhantomData<{}>", crate::any::type_name::<T>())
    }
}

impl<T: ?Sized> Debug for *const T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(self, f)
    }
}

impl<T: ?Sized> Debug for *mut T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(self, f)
    }
}

impl<T: ?Sized> Pointer for *const T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if size_of::<Self>() > size_of::<usize>() {
            return wide_pointer();
        }
        super::integer::address(f, *self as *const () as usize)
    }
}

impl<T: ?Sized> Pointer for *mut T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(&(*self as *const T), f)
    }
}

impl<T: ?Sized> Pointer for &T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(&(*self as *const T), f)
    }
}

impl<T: ?Sized> Pointer for &mut T {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(&(&**self as *const T), f)
    }
}

impl<T: ?Sized> Pointer for crate::ptr::NonNull<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Pointer::fmt(&self.as_ptr(), f)
    }
}

/// This is host-only for a wide pointer, because std shows its metadata too.
fn wide_pointer() -> Result;
