//! A blanket impl needs a `Sized` type, so a receiver that may be unsized is passed by reference.

use std::cell::Cell;
use std::ops::Deref;

trait Size {
    fn size(&self) -> u64;
}

impl<T> Size for T {
    fn size(&self) -> u64 {
        size_of::<T>() as u64
    }
}

trait Own {
    fn open(&self) -> u64 {
        self.size()
    }
    fn closed(&self) -> u64
    where
        Self: Sized,
    {
        self.size()
    }
}

impl Own for u8 {}

fn relaxed<T: ?Sized>(plain: &T, cell: &Cell<T>, bounded: &(impl Own + ?Sized)) -> [u64; 3] {
    [plain.size(), cell.size(), bounded.size()]
}

fn strict<T: Deref, U: ?Sized + Clone>(pointer: &T, cloned: &U, bounded: &impl Own) -> [u64; 3] {
    [pointer.deref().size(), cloned.size(), bounded.size()]
}

pub fn case(x: u64) -> u64 {
    let byte = x as u8;
    let sizes = [
        relaxed(&byte, &Cell::new(byte), &byte),
        strict(&&byte, &byte, &byte),
        [byte.open(), byte.closed(), [byte][..].len().size()],
    ];
    (sizes.as_flattened().iter()).fold(x, |hash, size| hash.rotate_left(5) ^ size)
}
