//! Raw pointers, `Cell`, `NonNull`, `Pin`, `Ref` and `RefMut` coerce to trait objects and slices.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::pin::Pin;
use std::ptr::NonNull;

trait Count {
    fn get(&self) -> u64;
    fn bump(self: Pin<&mut Self>);
}
impl<const N: usize> Count for [u64; N] {
    fn get(&self) -> u64 {
        self[N - 1] ^ N as u64
    }
    fn bump(self: Pin<&mut Self>) {
        self.get_mut()[N - 1] ^= 0x100;
    }
}

pub fn case(x: u64) -> u64 {
    let (mut one, mut two) = ([x], [1, x >> 1]);
    let (first, second) = (Pin::new(&mut one), Pin::new(&mut two));
    let pinned: Pin<&mut dyn Count> = if x & 1 == 0 { first } else { second };
    pinned.bump();
    let thin = Cell::new(&one);
    let cell: Cell<&dyn Count> = thin;
    let before = cell.replace(&two).get();
    let shared = RefCell::new([x, 2, x >> 2]);
    let mut slice: RefMut<[u64]> = shared.borrow_mut();
    slice.reverse();
    drop(slice);
    let held: Ref<dyn Count> = shared.borrow();
    let is_busy = (&shared as &RefCell<dyn Count>).try_borrow_mut().is_err();
    let non_null: NonNull<dyn Count> = NonNull::from(&two);
    let raw = &raw const one as *const dyn Count;
    let null: *const dyn Count = std::ptr::null::<[u64; 4]>();
    let facts = [is_busy, null.is_null(), std::ptr::addr_eq(raw, &one)];
    let sizes = size_of::<Option<*const dyn Count>>() + size_of::<Option<Option<&dyn Count>>>();
    // SAFETY: both point to live arrays.
    let read = unsafe { non_null.as_ref().get() << 3 ^ (*raw).get() << 5 };
    let hash = before ^ cell.get().get() << 1 ^ held.get() << 2 ^ read ^ sizes as u64;
    (facts.iter()).fold(hash, |hash, &fact| hash.rotate_left(1) ^ u64::from(fact))
}
