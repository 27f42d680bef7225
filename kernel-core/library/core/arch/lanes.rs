//! A 128-bit vector as an array of lanes.
//!
//! Nothing here loops, so lanes become separate scalars without unrolling. `cast` regroups them:
//! `zip` into pairs and a cast interleave two vectors, and `each` over pairs works horizontally.

pub use crate::intrinsics::transmute as cast;
use crate::intrinsics::{read_unaligned, write_unaligned, zeroed};

/// A lane type, of which `N` fill a vector.
pub trait Lane<const N: usize>: Copy {
    fn lanes<V>(vector: V) -> [Self; N] {
        cast(vector)
    }
    fn from_fn(f: impl Fn(usize) -> Self) -> [Self; N];
    fn each<V, U>(a: V, f: impl Fn(Self) -> U) -> [U; N];
    fn zip<V, U>(a: V, b: V, f: impl Fn(Self, Self) -> U) -> [U; N];
}

macro_rules! lanes {
    ($N:literal of $types:tt: $($at:literal)*) => {
        #[each(T in $types)]
        impl Lane<$N> for T {
            fn from_fn(f: impl Fn(usize) -> Self) -> [Self; $N] {
                [$(f($at)),*]
            }
            fn each<V, U>(a: V, f: impl Fn(Self) -> U) -> [U; $N] {
                let a: [Self; $N] = cast(a);
                [$(f(a[$at])),*]
            }
            fn zip<V, U>(a: V, b: V, f: impl Fn(Self, Self) -> U) -> [U; $N] {
                let (a, b): ([Self; $N], [Self; $N]) = (cast(a), cast(b));
                [$(f(a[$at], b[$at])),*]
            }
        }
    };
}

#[wanted_by(Lane)]
lanes!(2 of [i64, u64, f64, [i32; 2], [u32; 2], [f32; 2], [u8; 8]]: 0 1);
#[wanted_by(Lane)]
lanes!(4 of [i32, u32, f32, [i16; 2], [u16; 2]]: 0 1 2 3);
#[wanted_by(Lane)]
lanes!(8 of [i16, u16, [i8; 2], [u8; 2]]: 0 1 2 3 4 5 6 7);
#[wanted_by(Lane)]
lanes!(16 of [i8, u8]: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// The first half of `whole`.
pub fn low<W, H>(whole: W) -> H {
    let [half, _]: [H; 2] = cast(whole);
    half
}

/// The second half of `whole`.
pub fn high<W, H>(whole: W) -> H {
    let [_, half]: [H; 2] = cast(whole);
    half
}

/// `lanes` with lane `at` replaced by `value`.
pub fn with<T, const N: usize>(mut lanes: [T; N], at: i32, value: T) -> [T; N] {
    lanes[at as usize] = value;
    lanes
}

/// A shuffle: lane `i` is lane `source(i, N)` of `a` followed by `b`, or zero if that is past their end.
pub fn permute<T: Lane<N>, V, const N: usize>(
    a: V,
    b: V,
    source: impl Fn(usize, usize) -> usize,
) -> V {
    let (a, b) = (T::lanes(a), T::lanes(b));
    cast(T::from_fn(|at| match source(at, N) {
        at if at < N => a[at],
        at if at < 2 * N => b[at - N],
        _ => zeroed(),
    }))
}

pub unsafe fn load<P, T>(from: *const P) -> T {
    read_unaligned(from as *const T)
}

pub unsafe fn store<P, T>(to: *mut P, value: T) {
    write_unaligned(to as *mut T, value)
}

/// Narrows `value` with saturation.
pub fn to_i8(value: i16) -> i8 {
    value.clamp(-0x80, 0x7f) as i8
}
pub fn to_u8(value: i16) -> u8 {
    value.clamp(0, 0xff) as u8
}
pub fn to_i16(value: i32) -> i16 {
    value.clamp(-0x8000, 0x7fff) as i16
}
pub fn to_u16(value: i32) -> u16 {
    value.clamp(0, 0xffff) as u16
}
