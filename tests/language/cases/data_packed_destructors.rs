//! Destructors and derives get aligned references to the fields of a packed struct.

use core::cell::Cell;
use core::cmp::Ordering;

#[inline(never)]
fn misalignment<T>(value: &T) -> u64 {
    ((&raw const *value).addr() % align_of::<T>()) as u64
}

struct Note<'a>(u64, &'a Cell<u64>);

impl Drop for Note<'_> {
    fn drop(&mut self) {
        self.1
            .set(self.1.get().rotate_left(5) ^ self.0 ^ misalignment(self));
    }
}

#[derive(Clone, Copy)]
struct Word(u64);

impl PartialEq for Word {
    fn eq(&self, other: &Word) -> bool {
        self.0 + misalignment(self) == other.0
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Word) -> Option<Ordering> {
        self.0.partial_cmp(&(other.0 + misalignment(other)))
    }
}

#[derive(Clone, PartialEq, PartialOrd)]
#[repr(C, packed)]
struct Tight<T>(u8, T);

#[repr(C, align(8))]
struct Aligned<T>(Tight<T>);

pub fn case(x: u64) -> u64 {
    let seen = Cell::new(0);
    drop(Aligned(Tight(1, [Note(x, &seen), Note(2, &seen)])));
    {
        let mut pair = Aligned(Tight(1, (Note(3, &seen), Some(Note(4, &seen)))));
        pair.0.1.0 = Note(5, &seen);
        if x % 2 == 0 {
            drop(pair.0.1.0);
        }
    }
    let (a, b) = (Aligned(Tight(1, Word(x % 4))), Aligned(Tight(1, Word(2))));
    seen.get() << 2 | u64::from(a.0.clone() == b.0) << 1 | u64::from(a.0 < b.0)
}
