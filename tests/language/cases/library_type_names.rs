//! `type_name`, for the types whose names are the host's.

use core::any::{type_name, type_name_of_val};

struct Grid<T, const N: usize>([T; N]);

trait Shape {}

fn double(x: u64) -> u64 {
    x << 1
}

pub fn case(x: u64) -> u64 {
    let names = [
        type_name::<(u8, &mut [f32], *const str)>(),
        type_name::<Option<Result<[char; 3], (bool,)>>>(),
        type_name::<core::ops::Range<isize>>(),
        type_name::<&dyn Shape>(),
        type_name::<unsafe fn(u8) -> i128>(),
        type_name_of_val(&Grid([x; 2])),
        type_name_of_val(&double),
    ];
    let name = names[x as usize % names.len()];
    (name.bytes()).fold(double(x), |h, byte| h.rotate_left(5) ^ u64::from(byte))
}
