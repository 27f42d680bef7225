//! `RefCell` counts its borrows, and `Cell`, `OnceCell` and `MaybeUninit` hold values in place.

use core::cell::{Cell, OnceCell, Ref, RefCell};
use core::mem::{self, ManuallyDrop, MaybeUninit};

pub fn case(x: u64) -> u64 {
    let cell = RefCell::new((x, 5u8));
    let reader = (x & 1 == 0).then(|| Ref::map(cell.borrow(), |pair| &pair.1));
    let writable = cell.try_borrow_mut().map(|mut pair| pair.1 += 1).is_ok();
    drop(reader);
    let old = cell.replace_with(|pair| (pair.0 / 3, pair.1 * 2));
    let mut words = [x as u16, 2, 3];
    let cells = Cell::from_mut(&mut words).as_array_of_cells();
    cells[x as usize % 3].swap(&cells[0]);
    cells[1].update(|w| w ^ cells[2].take());
    let once = OnceCell::new();
    let refused = x & 2 == 0 && once.set(9).is_ok() && once.set(8).is_err();
    let mut slots = [MaybeUninit::<u64>::uninit(); 2];
    *slots[x as usize % 2].write(x >> 9) += once.get_or_init(|| 4);
    // SAFETY: this element was just written.
    let stored = ManuallyDrop::new(unsafe { slots[x as usize % 2].assume_init() });
    let same = mem::discriminant(&x.checked_sub(7)) == mem::discriminant(&x.checked_mul(9));
    let flags = u64::from(writable)
        | u64::from(refused) << 1
        | u64::from(same) << 2
        | u64::from(old.1) << 3;
    let held = cell.into_inner();
    words.iter().fold(held.0 ^ *stored << 8 ^ flags, |h, &w| {
        h.rotate_left(13) ^ u64::from(w)
    })
}
