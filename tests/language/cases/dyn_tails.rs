//! A struct that ends in a trait object has its size, alignment, offsets and destructor.

use std::cell::Cell;
use std::mem::ManuallyDrop;

trait Value {
    fn get(&self) -> u64;
}
struct Noisy<'a>(&'a Cell<u64>, u64);
impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().rotate_left(9) ^ self.1);
    }
}
#[repr(align(32))]
struct Wide<'a>(Noisy<'a>);
impl Value for Wide<'_> {
    fn get(&self) -> u64 {
        self.0.1
    }
}
impl Value for u8 {
    fn get(&self) -> u64 {
        u64::from(*self)
    }
}
struct Inner<T: ?Sized>(u8, u16, T);
struct Outer<'a, T: ?Sized>(u8, Noisy<'a>, Inner<T>);

pub fn case(x: u64) -> u64 {
    let log = Cell::new(1);
    let mut small = ManuallyDrop::new(Outer(1, Noisy(&log, 2), Inner(3, 4, x as u8)));
    let wide = Wide(Noisy(&log, x));
    let mut large = ManuallyDrop::new(Outer(5, Noisy(&log, 6), Inner(7, 8, wide)));
    let either: &mut ManuallyDrop<Outer<dyn Value>> =
        if x % 3 == 0 { &mut small } else { &mut large };
    let Outer(first, noisy, inner) = &**either;
    let facts = [
        size_of_val(either),
        align_of_val(either),
        size_of_val(inner),
        size_of_val(&inner.2),
        usize::from(first + inner.0) + usize::from(inner.1),
    ];
    let value = inner.2.get() ^ noisy.1;
    // SAFETY: it is not used again.
    unsafe { ManuallyDrop::drop(either) };
    (facts.iter()).fold(value ^ log.get(), |hash, &n| hash.rotate_left(8) ^ n as u64)
}
