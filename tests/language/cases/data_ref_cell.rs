//! Borrows of a `RefCell`, `OnceCell` and `ManuallyDrop`.

use core::cell::{OnceCell, RefCell};
use core::mem::ManuallyDrop;

pub fn case(x: u64) -> u64 {
    let shared = RefCell::new([x, 2, 3]);
    let cached = OnceCell::new();
    let held = (x & 1 == 1).then(|| shared.borrow());
    let blocked = shared.try_borrow_mut().is_err();
    drop(held);
    shared.borrow_mut()[(x % 3) as usize] ^= 0x70;
    let mut h = 0u64;
    for i in 0..3 {
        h = h.rotate_left(5) ^ cached.get_or_init(|| shared.borrow()[i] ^ 9);
    }
    if x & 2 == 2 {
        let _leaked = ManuallyDrop::new(shared.borrow_mut());
    }
    let stuck = shared.try_borrow().is_err();
    h ^ shared.into_inner()[1] << 8 ^ (blocked as u64) << 62 ^ (stuck as u64) << 63
}
