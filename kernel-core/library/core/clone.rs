//! `Clone`.

use crate::marker::PhantomData;
use crate::mem::{Discriminant, MaybeUninit};
use crate::num::NonZero;
use crate::ptr::NonNull;

pub trait Clone: Sized {
    fn clone(&self) -> Self;

    fn clone_from(&mut self, source: &Self) {
        *self = Self::clone(source);
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char, !])]
impl Clone for T {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Clone for &T {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Clone for *const T {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Clone for *mut T {
    fn clone(&self) -> Self {
        *self
    }
}

/// Marks the types whose `clone` std knows to be a plain copy. The compiler implements it for derives,
/// tuples and closures.
pub trait TrivialClone {}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char, !])]
impl TrivialClone for T {}
impl<T: ?Sized> TrivialClone for &T {}
impl<T: ?Sized> TrivialClone for *const T {}
impl<T: ?Sized> TrivialClone for *mut T {}
impl<T: ?Sized> TrivialClone for NonNull<T> {}
impl<T: ?Sized> TrivialClone for PhantomData<T> {}
impl<T> TrivialClone for Discriminant<T> {}
impl<T> TrivialClone for MaybeUninit<T> {}
impl<T> TrivialClone for NonZero<T> {}
impl<T: TrivialClone> TrivialClone for Option<T> {}
impl<T: TrivialClone, const N: usize> TrivialClone for [T; N] {}
