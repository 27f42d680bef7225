//! Kernels that call `either`.

use either::{Either, Left, Right};

fn iterators(x: u64) -> u64 {
    let items = if x % 2 == 0 {
        Left(0..x % 9)
    } else {
        Right((0..x % 5).rev().map(|n| n * 7))
    };
    let side: Either<u8, u64> = if x % 3 == 0 {
        Left(x as u8)
    } else {
        Right(x >> 9)
    };
    items.fold(0, |sum, n| sum * 2 + n) + side.map_left(u64::from).flip().either(|a| a, |b| b + 1)
}

kernel_crates::agree!(iterators);
