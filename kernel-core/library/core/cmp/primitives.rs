//! Comparisons of numbers, `bool`, `char` and references.

use super::Ordering;
use crate::intrinsics;

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char])]
impl PartialEq for T {
    fn eq(&self, other: &T) -> bool {
        *self == *other
    }
    fn ne(&self, other: &T) -> bool {
        *self != *other
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, bool, char, !])]
impl Eq for T {}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char])]
impl PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        if *self < *other {
            Some(Ordering::Less)
        } else if *self > *other {
            Some(Ordering::Greater)
        } else if *self == *other {
            Some(Ordering::Equal)
        } else {
            None
        }
    }
    fn lt(&self, other: &T) -> bool {
        *self < *other
    }
    fn le(&self, other: &T) -> bool {
        *self <= *other
    }
    fn gt(&self, other: &T) -> bool {
        *self > *other
    }
    fn ge(&self, other: &T) -> bool {
        *self >= *other
    }
}

fn ordering(less: bool, greater: bool) -> Ordering {
    if less {
        Ordering::Less
    } else if greater {
        Ordering::Greater
    } else {
        Ordering::Equal
    }
}

#[each(T in [i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize])]
impl Ord for T {
    fn cmp(&self, other: &T) -> Ordering {
        ordering(*self < *other, *self > *other)
    }
    fn max(self, other: T) -> T {
        intrinsics::max(self, other)
    }
    fn min(self, other: T) -> T {
        intrinsics::min(self, other)
    }
    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max. min = {:?}, max = {:?}", min, max);
        intrinsics::min(intrinsics::max(self, min), max)
    }
}

impl Ord for char {
    fn cmp(&self, other: &char) -> Ordering {
        ordering(*self < *other, *self > *other)
    }
    fn clamp(self, min: char, max: char) -> char {
        assert!(min <= max, "min > max. min = {:?}, max = {:?}", min, max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }
}

impl Ord for bool {
    fn cmp(&self, other: &bool) -> Ordering {
        ordering(!*self & *other, *self & !*other)
    }
}

impl PartialEq for ! {
    fn eq(&self, _: &!) -> bool {
        *self
    }
}

impl<A: PartialEq<B> + ?Sized, B: ?Sized> PartialEq<&B> for &A {
    fn eq(&self, other: &&B) -> bool {
        A::eq(&**self, &**other)
    }
    fn ne(&self, other: &&B) -> bool {
        A::ne(&**self, &**other)
    }
}

impl<A: PartialEq<B> + ?Sized, B: ?Sized> PartialEq<&mut B> for &mut A {
    fn eq(&self, other: &&mut B) -> bool {
        A::eq(&**self, &**other)
    }
    fn ne(&self, other: &&mut B) -> bool {
        A::ne(&**self, &**other)
    }
}

impl<A: PartialEq<B> + ?Sized, B: ?Sized> PartialEq<&mut B> for &A {
    fn eq(&self, other: &&mut B) -> bool {
        A::eq(&**self, &**other)
    }
    fn ne(&self, other: &&mut B) -> bool {
        A::ne(&**self, &**other)
    }
}

impl<A: PartialEq<B> + ?Sized, B: ?Sized> PartialEq<&B> for &mut A {
    fn eq(&self, other: &&B) -> bool {
        A::eq(&**self, &**other)
    }
    fn ne(&self, other: &&B) -> bool {
        A::ne(&**self, &**other)
    }
}

impl<A: Eq + ?Sized> Eq for &A {}
impl<A: Eq + ?Sized> Eq for &mut A {}

impl<A: PartialOrd<B> + ?Sized, B: ?Sized> PartialOrd<&B> for &A {
    fn partial_cmp(&self, other: &&B) -> Option<Ordering> {
        A::partial_cmp(&**self, &**other)
    }
    fn lt(&self, other: &&B) -> bool {
        A::lt(&**self, &**other)
    }
    fn le(&self, other: &&B) -> bool {
        A::le(&**self, &**other)
    }
    fn gt(&self, other: &&B) -> bool {
        A::gt(&**self, &**other)
    }
    fn ge(&self, other: &&B) -> bool {
        A::ge(&**self, &**other)
    }
}

impl<A: PartialOrd<B> + ?Sized, B: ?Sized> PartialOrd<&mut B> for &mut A {
    fn partial_cmp(&self, other: &&mut B) -> Option<Ordering> {
        A::partial_cmp(&**self, &**other)
    }
    fn lt(&self, other: &&mut B) -> bool {
        A::lt(&**self, &**other)
    }
    fn le(&self, other: &&mut B) -> bool {
        A::le(&**self, &**other)
    }
    fn gt(&self, other: &&mut B) -> bool {
        A::gt(&**self, &**other)
    }
    fn ge(&self, other: &&mut B) -> bool {
        A::ge(&**self, &**other)
    }
}

impl<A: Ord + ?Sized> Ord for &A {
    fn cmp(&self, other: &Self) -> Ordering {
        <A as Ord>::cmp(&**self, &**other)
    }
}

impl<A: Ord + ?Sized> Ord for &mut A {
    fn cmp(&self, other: &Self) -> Ordering {
        <A as Ord>::cmp(&**self, &**other)
    }
}
