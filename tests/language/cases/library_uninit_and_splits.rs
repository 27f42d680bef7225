//! Uninitialised values with destructors, `split_off`, and the ranges that are `Copy`.

use core::cell::Cell;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::range::RangeInclusive;

#[derive(Clone)]
struct Counted<'a>(&'a Cell<u64>, u64);

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().rotate_left(3) ^ self.1);
    }
}

pub fn case(x: u64) -> u64 {
    let log = Cell::new(0);
    let first = ManuallyDrop::into_inner(ManuallyDrop::new(Counted(&log, x)));
    // SAFETY: it was made from a value.
    let second = unsafe { MaybeUninit::new(Counted(&log, 3)).assume_init() };
    let mut room = MaybeUninit::<[Counted; 2]>::uninit();
    let slots: &mut [MaybeUninit<Counted>] = room.as_mut();
    slots.write_clone_of_slice(&[first, second])[1].1 += 8;
    // SAFETY: both elements were just written.
    drop(unsafe { room.assume_init() });

    let mut bytes = [MaybeUninit::uninit(); 8];
    let mut rest = bytes.write_copy_of_slice(&x.to_le_bytes());
    let n = x as usize % 11;
    rest.split_off_mut(n..).map(<[u8]>::reverse);
    let mut rest = &*rest;
    let lengths = [
        rest.split_off(..=n / 4),
        rest.split_off(..2),
        rest.split_off(..=usize::MAX),
    ];
    let lengths = lengths
        .iter()
        .fold(0, |all, part| all * 9 + part.map_or(8, <[u8]>::len));

    let range = RangeInclusive::from(n / 3..=n / 2);
    let picked = rest.get(range).map_or(0, |part| part[0]) ^ "pinned text"[range].as_bytes()[0];
    let sum: usize = range.iter().rev().step_by(2).chain(range).sum();
    let small = (lengths << 16 | sum << 1 | usize::from(range.contains(&2))) as u64;
    log.get() ^ small << 8 ^ u64::from(picked)
}
