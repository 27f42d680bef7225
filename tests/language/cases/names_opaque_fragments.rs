//! Which rules match a fragment that another macro passes on, and what `expr_2021` leaves.

macro_rules! kind {
    ($name:ident) => {
        1
    };
    ({ $($inside:tt)* }) => {
        2
    };
    (pub) => {
        3
    };
    ($value:literal) => {
        4
    };
    ($ty:ty) => {
        5
    };
    ($value:expr_2021) => {
        6
    };
    ($one:tt) => {
        7
    };
}

macro_rules! kinds {
    ($path:path, $block:block, $meta:meta, $vis:vis, $stmt:stmt, $pat:pat, $($value:expr),*; $item:item) => {
        [kind!($path), kind!($block), kind!($meta), kind!($vis), kind!($stmt), kind!($pat), $(kind!($value),)* kind!($item)]
    };
}

macro_rules! weight {
    ($value:expr_2021) => {
        1
    };
    (_) => {
        20
    };
    (const $value:block) => {
        300
    };
}

pub fn case(x: u64) -> u64 {
    let kinds = kinds!(a, { 5 }, inline, pub, a, a, a, -1, -a; struct A;);
    let start = x ^ (weight!(_) + weight!(const { 4 }) + weight!(x));
    kinds.iter().fold(start, |h, kind| h.rotate_left(4) ^ kind)
}
