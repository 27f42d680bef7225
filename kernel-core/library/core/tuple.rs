//! The traits of tuples of up to twelve fields.

use crate::cmp::Ordering;
use crate::fmt::{self, Debug, Formatter};
use crate::hash::{Hash, Hasher};

impl Clone for () {
    fn clone(&self) {}
}
impl Default for () {
    fn default() {}
}
impl PartialEq for () {
    fn eq(&self, _: &()) -> bool {
        true
    }
}
impl Eq for () {}
impl PartialOrd for () {
    fn partial_cmp(&self, _: &()) -> Option<Ordering> {
        Some(Ordering::Equal)
    }
}
impl Ord for () {
    fn cmp(&self, _: &()) -> Ordering {
        Ordering::Equal
    }
}
impl Hash for () {
    fn hash<S: Hasher>(&self, _: &mut S) {}
}
impl Debug for () {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad("()")
    }
}

/// Implements the traits for one tuple. The last field comes after the semicolon, because it alone
/// decides an ordering even when it is equal.
macro_rules! tuple {
    ($($T:ident $i:tt)*; $Z:ident $z:tt) => {
        impl<$($T: Clone,)* $Z: Clone> Clone for ($($T,)* $Z,) {
            fn clone(&self) -> Self {
                ($($T::clone(&self.$i),)* $Z::clone(&self.$z),)
            }
        }
        impl<$($T: Default,)* $Z: Default> Default for ($($T,)* $Z,) {
            fn default() -> Self {
                ($($T::default(),)* $Z::default(),)
            }
        }
        impl<$($T: PartialEq,)* $Z: PartialEq> PartialEq for ($($T,)* $Z,) {
            fn eq(&self, other: &Self) -> bool {
                $(self.$i == other.$i &&)* self.$z == other.$z
            }
            fn ne(&self, other: &Self) -> bool {
                $(self.$i != other.$i ||)* self.$z != other.$z
            }
        }
        impl<$($T: Eq,)* $Z: Eq> Eq for ($($T,)* $Z,) {}
        impl<$($T: PartialOrd,)* $Z: PartialOrd> PartialOrd for ($($T,)* $Z,) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                $(match $T::partial_cmp(&self.$i, &other.$i) {
                    Some(Ordering::Equal) => {}
                    decided => return decided,
                })*
                $Z::partial_cmp(&self.$z, &other.$z)
            }
            fn lt(&self, other: &Self) -> bool {
                $(match $T::partial_cmp(&self.$i, &other.$i) {
                    Some(Ordering::Equal) => {}
                    decided => return matches!(decided, Some(Ordering::Less)),
                })*
                $Z::lt(&self.$z, &other.$z)
            }
            fn le(&self, other: &Self) -> bool {
                $(match $T::partial_cmp(&self.$i, &other.$i) {
                    Some(Ordering::Equal) => {}
                    decided => return matches!(decided, Some(Ordering::Less)),
                })*
                $Z::le(&self.$z, &other.$z)
            }
            fn gt(&self, other: &Self) -> bool {
                $(match $T::partial_cmp(&self.$i, &other.$i) {
                    Some(Ordering::Equal) => {}
                    decided => return matches!(decided, Some(Ordering::Greater)),
                })*
                $Z::gt(&self.$z, &other.$z)
            }
            fn ge(&self, other: &Self) -> bool {
                $(match $T::partial_cmp(&self.$i, &other.$i) {
                    Some(Ordering::Equal) => {}
                    decided => return matches!(decided, Some(Ordering::Greater)),
                })*
                $Z::ge(&self.$z, &other.$z)
            }
        }
        impl<$($T: Ord,)* $Z: Ord> Ord for ($($T,)* $Z,) {
            fn cmp(&self, other: &Self) -> Ordering {
                $(match <$T as Ord>::cmp(&self.$i, &other.$i) {
                    Ordering::Equal => {}
                    decided => return decided,
                })*
                <$Z as Ord>::cmp(&self.$z, &other.$z)
            }
        }
        impl<$($T: Hash,)* $Z: Hash> Hash for ($($T,)* $Z,) {
            fn hash<S: Hasher>(&self, state: &mut S) {
                $($T::hash(&self.$i, state);)*
                $Z::hash(&self.$z, state);
            }
        }
        impl<$($T: Debug,)* $Z: Debug> Debug for ($($T,)* $Z,) {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.debug_tuple("")$(.field(&self.$i))*.field(&self.$z).finish()
            }
        }
    };
}

#[wanted_by(tuple)]
tuple!(; A 0);
#[wanted_by(tuple)]
tuple!(A 0; B 1);
#[wanted_by(tuple)]
tuple!(A 0 B 1; C 2);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2; D 3);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3; E 4);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4; F 5);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5; G 6);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6; H 7);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7; I 8);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8; J 9);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9; K 10);
#[wanted_by(tuple)]
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10; L 11);

macro_rules! array_conversions {
    ($($n:tt: $($T:ident $field:ident)*;)*) => {$(
        impl<T> From<[T; $n]> for ($($T,)*) {
            fn from([$($field),*]: [T; $n]) -> Self {
                ($($field,)*)
            }
        }
        impl<T> From<($($T,)*)> for [T; $n] {
            fn from(($($field,)*): ($($T,)*)) -> Self {
                [$($field),*]
            }
        }
    )*};
}

#[wanted_by(tuple, array)]
array_conversions! {
    1: T a;
    2: T a T b;
    3: T a T b T c;
    4: T a T b T c T d;
    5: T a T b T c T d T e;
    6: T a T b T c T d T e T f;
    7: T a T b T c T d T e T f T g;
    8: T a T b T c T d T e T f T g T h;
    9: T a T b T c T d T e T f T g T h T i;
    10: T a T b T c T d T e T f T g T h T i T j;
    11: T a T b T c T d T e T f T g T h T i T j T k;
    12: T a T b T c T d T e T f T g T h T i T j T k T l;
}
