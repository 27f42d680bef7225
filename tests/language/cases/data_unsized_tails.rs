//! A struct that could be unsized keeps its last field last, even where it is sized.

use std::cell::Cell;
use std::mem::offset_of;

#[allow(dead_code)]
struct Open<T: ?Sized>(u8, u32, u8, T);
#[allow(dead_code)]
struct Nested<T: ?Sized>(u16, Open<Cell<T>>);
#[allow(dead_code)]
struct Closed<T>(u8, u32, u8, T);

pub fn case(x: u64) -> u64 {
    let facts = [
        offset_of!(Open<u64>, 3),
        offset_of!(Nested<u64>, 1),
        offset_of!(Closed<u64>, 3),
        size_of::<Open<u16>>(),
        size_of::<Nested<u8>>(),
    ];
    (facts.iter()).fold(x, |hash, &fact| hash.rotate_left(8) ^ fact as u64)
}
